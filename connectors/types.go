package connectors

import (
	"github.com/prism/prism/connectors/internal/azureblob"
	"github.com/prism/prism/connectors/internal/bigquery"
	"github.com/prism/prism/connectors/internal/gcs"
	"github.com/prism/prism/connectors/internal/mysql"
	"github.com/prism/prism/connectors/internal/postgres"
	"github.com/prism/prism/connectors/internal/redshift"
	"github.com/prism/prism/connectors/internal/remote"
	"github.com/prism/prism/connectors/internal/s3"
	"github.com/prism/prism/connectors/internal/salesforce"
	"github.com/prism/prism/connectors/internal/sftp"
	"github.com/prism/prism/connectors/internal/snowflake"
	"github.com/prism/prism/connectors/internal/synapse"
	"github.com/prism/prism/connectors/internal/workday"
)

// types lists every type of connection.
func types() []remote.Type {
	return []remote.Type{
		store(s3.Type()),
		store(gcs.Type()),
		store(azureblob.Type()),
		store(sftp.Type()),
		postgres.Type(),
		redshift.Type(),
		mysql.Type(),
		snowflake.Type(),
		bigquery.Type(),
		synapse.Type(),
		salesforce.Type(),
		workday.Type(),
		webhook(),
	}
}

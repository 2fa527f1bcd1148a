package connectors

import (
	"github.com/prism/prism/connectors/internal/azureblob"
	"github.com/prism/prism/connectors/internal/gcs"
	"github.com/prism/prism/connectors/internal/remote"
	"github.com/prism/prism/connectors/internal/s3"
	"github.com/prism/prism/connectors/internal/sftp"
)

// types lists every type of connection.
func types() []remote.Type {
	return []remote.Type{
		store(s3.Type()),
		store(gcs.Type()),
		store(azureblob.Type()),
		store(sftp.Type()),
		webhook(),
	}
}

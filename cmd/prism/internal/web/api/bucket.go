package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// bucketPrefix goes before a bucket's id, to name the file container that it is.
const bucketPrefix = "bucket_"

// A storedBucket is the comment of that container, in JSON, and so outlasts a restart.
type storedBucket struct {
	id          string
	run         data.Activity     // how its activity stands, once that is read
	Name        string            `json:"name"`
	DisplayName string            `json:"display_name"`
	Operation   catalog.Operation `json:"operation"`
	Table       catalog.Name      `json:"table"`              // with its API name
	TableID     int64             `json:"table_id,omitempty"` // 0 if an earlier release made the bucket
	Schema      schema            `json:"schema"`
	Created     time.Time         `json:"created"`
	Activity    int64             `json:"activity,omitempty"`
}

type bucket struct {
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	DisplayName  string       `json:"displayName"`
	Operation    reference    `json:"operation"`
	Target       reference    `json:"targetDataset"`
	Schema       *schema      `json:"schema,omitempty"`
	State        reference    `json:"state"`
	Stats        *bucketStats `json:"stats,omitempty"`
	Created      time.Time    `json:"createdMoment,omitzero"`
	ActivityID   string       `json:"activityId,omitempty"`
	ErrorMessage string       `json:"errorMessage,omitempty"`
}

type bucketStats struct {
	Rows   int64 `json:"totalRowCount"`
	Errors int64 `json:"errorRowCount"`
}

var errNoBucket = data.Refuse(http.StatusNotFound, "you have no such bucket; one lasts 24 hours, while you may see its activity")

// readBucket fails with errNoBucket for a container that is none, and for a
// bucket whose activity the user may no longer see.
func (c *call) readBucket(container data.Container) (b storedBucket, err error) {
	id, isBucket := strings.CutPrefix(container.Name, bucketPrefix)
	if !isBucket || json.Unmarshal([]byte(container.Comment), &b) != nil {
		return b, errNoBucket
	}
	b.id = id
	if b.Activity == 0 {
		return b, nil
	}
	if b.run, err = c.db.Outcome(c.Context(), b.Activity); data.Is(err, http.StatusNotFound) {
		return b, errNoBucket
	}
	return b, err
}

func (c *call) findBucket() (storedBucket, error) {
	container, err := c.db.Container(c.Context(), bucketPrefix+c.PathValue("id"))
	if data.Is(err, http.StatusNotFound) {
		return storedBucket{}, errNoBucket
	} else if err != nil {
		return storedBucket{}, err
	}
	return c.readBucket(container)
}

// findNewBucket finds a bucket that has not been completed, and still has its table.
func (c *call) findNewBucket() (storedBucket, error) {
	b, err := c.findBucket()
	switch {
	case err != nil:
		return b, err
	case b.Activity != 0:
		return b, data.Refuse(http.StatusBadRequest, "bucket %s has been completed, and a bucket is used once; create another", b.Name)
	case b.TableID == 0:
		return b, nil
	}
	t, err := c.findTable(tableID(b.Table))
	if data.Is(err, http.StatusNotFound) || err == nil && t.ID != b.TableID {
		err = data.Refuse(http.StatusNotFound, "the table that bucket %s was made for has been dropped, or you may no longer see it; create another bucket", b.Name)
	}
	return b, err
}

// save runs CREATE or ALTER on the bucket's container.
func (b storedBucket) save(ctx context.Context, db *data.Conn, verb string) error {
	comment, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return db.Exec(ctx, verb+" FILE CONTAINER "+script.Name(bucketPrefix+b.id)+" COMMENT "+script.Text(string(comment)))
}

// change spells the bucket's change, for the table as it is now.
func (b storedBucket) change(c *call, from catalog.Source) (string, error) {
	target, err := c.findTable(tableID(b.Table))
	if err != nil {
		return "", err
	}
	t, err := c.db.Definition(c.Context(), target.Name)
	if err != nil {
		return "", err
	}
	operation, err := parseOperation(reference{ID: string(b.Operation)})
	if err != nil {
		return "", err
	}
	change, err := b.Schema.change(operation, t)
	if err != nil {
		return "", err
	}
	change.Source = from
	return script.Change(change, catalog.DefaultDatabase), nil
}

func (b storedBucket) show(level string) bucket {
	shown := bucket{
		ID: b.id, Name: b.Name, DisplayName: b.DisplayName, Operation: choice(operationTypes, operationName(b.Operation)),
		Target: reference{tableID(b.Table), data.Short(b.Table)}, State: choice(bucketStates, "New"), Stats: &bucketStats{}, Created: b.Created,
	}
	if level == full {
		shown.Schema = &b.Schema
	}
	if b.Activity == 0 {
		return shown
	}
	a := b.run
	shown.State, shown.Stats = choice(bucketStates, stateName(a)), &bucketStats{a.Counts.Read, a.Counts.Rejected}
	shown.ActivityID, shown.ErrorMessage = strconv.FormatInt(a.ID, 10), errorMessage(a)
	return shown
}

const bucketStates = "Bucket_State"

// listBuckets puts the newest first, since a name may be used again.
func listBuckets(c *call) (l list[bucket], err error) {
	level, err := c.level()
	if err != nil {
		return l, err
	}
	containers, err := c.db.Containers(c.Context())
	if err != nil {
		return l, err
	}
	var buckets []storedBucket
	for _, container := range containers {
		if b, err := c.readBucket(container); err == nil {
			buckets = append(buckets, b)
		} else if !errors.Is(err, errNoBucket) {
			return l, err
		}
	}
	slices.SortStableFunc(buckets, func(a, b storedBucket) int { return b.Created.Compare(a.Created) })
	return page(c, buckets, func(b storedBucket) string { return b.Name }, func(b storedBucket) (bucket, error) { return b.show(level), nil })
}

func getBucket(c *call) (bucket, error) {
	b, err := c.findBucket()
	level, wrong := c.level()
	if err = cmp.Or(err, wrong); err != nil {
		return bucket{}, err
	}
	return b.show(level), nil
}

// createBucket refuses at once what the run would refuse before its first row.
func (a *api) createBucket(c *call) (bucket, error) {
	sent, err := decode[bucket](c)
	switch {
	case err != nil:
		return bucket{}, err
	case sent.Name == "" || len(sent.Name) > 255 || len(sent.DisplayName) > 1000:
		return bucket{}, data.Invalid("name", "a bucket needs a name of at most 255 bytes, and has a displayName of at most 1,000")
	case sent.Schema == nil:
		return bucket{}, data.Invalid("schema", "a bucket needs a schema, with the fields of its files")
	}
	b := storedBucket{id: data.NewID(), Name: sent.Name, DisplayName: cmp.Or(sent.DisplayName, sent.Name), Schema: *sent.Schema, Created: a.now().UTC()}
	if b.Operation, err = parseOperation(sent.Operation); err != nil {
		return bucket{}, err
	}
	t, err := c.findTable(sent.Target.ID)
	if data.Is(err, http.StatusNotFound) {
		return bucket{}, data.Invalid("targetDataset.id", "targetDataset.id: %v", err)
	} else if err != nil {
		return bucket{}, err
	}
	b.Table, b.TableID = apiName(t), t.ID
	change, err := b.change(c, catalog.Source{Kind: catalog.Upload})
	if err == nil {
		_, err = c.db.Explain(c.Context(), change)
	}
	if err == nil {
		err = b.save(c.Context(), c.db, "CREATE")
	}
	if err != nil {
		return bucket{}, err
	}
	return b.show(full), nil
}

func (a *api) fillBucket(c *call) (file, error) {
	release, err := a.buckets.claim(c, false)
	if err != nil {
		return file{}, err
	}
	defer release()
	b, err := c.findNewBucket()
	if err != nil {
		return file{}, err
	}
	return c.receive(bucketPrefix + b.id)
}

func (a *api) completeBucket(c *call) (bucket, error) {
	release, err := a.buckets.claim(c, true)
	if err != nil {
		return bucket{}, err
	}
	defer release()
	b, err := c.findNewBucket()
	if err != nil {
		return bucket{}, err
	}
	change, err := b.change(c, catalog.Source{Kind: catalog.Container, Text: bucketPrefix + b.id})
	if err != nil {
		return bucket{}, err
	}
	if files, err := c.db.Files(c.Context(), bucketPrefix+b.id); err != nil || len(files) == 0 {
		return bucket{}, cmp.Or(err, data.Refuse(http.StatusBadRequest, "bucket %s has no files; to empty a table, upload an empty gzip", b.Name))
	}
	// A run that has started must be noted, even if the client has left.
	ctx := context.WithoutCancel(c.Context())
	started, err := c.db.Act(ctx, "RUN DATA CHANGE "+change+" ASYNC LABEL "+script.Text("bucket "+b.id))
	if err != nil {
		return bucket{}, err
	}
	b.Activity, b.run = started.ID, started
	if err := b.save(ctx, c.db, "ALTER"); err != nil {
		return bucket{}, err
	}
	return b.show(full), nil
}

func bucketErrors(c *call) error {
	b, err := c.findBucket()
	if err != nil {
		return err
	} else if b.Activity == 0 {
		return data.Refuse(http.StatusBadRequest, "bucket %s has not been completed, so it has no error file yet", b.Name)
	}
	return c.db.ServeErrorFile(c.Context(), c.w, b.Activity)
}

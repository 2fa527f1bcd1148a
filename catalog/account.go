package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Root is the user who may do everything, and cannot be dropped.
const Root = "root"

// Rights is what may be done with a table, view, dataset, task or connection.
// Its bits are part of the data format.
type Rights uint16

// The single rights.
const (
	MaySelect Rights = 1 << iota
	MayInsert
	MayUpdate
	MayDelete
	MayTruncate
	MayEdit // alter, drop and undo
	MayShare
	MayRun            // a task, with the rights of the user who saved it
	MayGiveParameters // to a task that is run, in place of their defaults
	MayUse            // a connection, to read through it
	MayWrite          // through a connection
)

// The named sets of rights.
const (
	Editor = MaySelect | MayInsert | MayUpdate | MayDelete | MayTruncate | MayEdit
	Owner  = Editor | MayShare

	ConnectionRights = MayUse | MayWrite
)

// Has reports whether r includes all of want.
func (r Rights) Has(want Rights) bool { return r&want == want }

// String spells rights as GRANT takes them.
func (r Rights) String() string {
	switch {
	case r&MayShare != 0:
		return "TABLE OWNER"
	case r&MayEdit != 0:
		return "TABLE EDITOR"
	}
	var words []string
	for i, word := range []string{"SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "", "", "RUN", "", "USE", "WRITE"} {
		if r.Has(1<<i) && word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

// Needs returns the rights on its target that an operation of a task takes.
// Those of a MERGE depend on its branches.
func (c *Change) Needs() (needs Rights) {
	needs = map[Operation]Rights{
		Insert: MayInsert, Replace: MayTruncate | MayInsert, Update: MayUpdate, Upsert: MayInsert | MayUpdate, Delete: MayDelete,
		Import: MayInsert, Publish: MayEdit,
	}[c.Operation]
	if c.OnNewField == AddNewField {
		needs |= MayEdit
	}
	if c.Replaces {
		needs |= MayTruncate
	}
	if c.DeleteMissing || c.DeleteWhen != "" || c.Incremental != nil && c.Incremental.OnChanged == ReplaceChanged {
		needs |= MayDelete
	}
	if c.Within != nil && c.Within.Condition != "" { // whose counts tell of the stored values, as those of DELETE … WHERE do
		needs |= MaySelect
	}
	return needs
}

// The security domains, which are built-in roles.
const (
	ManageTables      = "Prism: Tables Manage"
	OwnTables         = "Prism: Tables Owner Manage"
	CreateTables      = "Prism: Tables Create"
	CreateDatasets    = "Prism Datasets: Create"
	ManageConnections = "Prism: Manage Connection"
	ManageContainers  = "Prism: Manage File Containers"
)

// Domain finds a security domain by its name in any case.
func Domain(name string) (domain string, ok bool) {
	for _, d := range Domains() {
		if strings.EqualFold(d, name) {
			return d, true
		}
	}
	return name, false
}

// EveryDatabase is the key in Account.Databases of the rights that hold in all.
const EveryDatabase = "*"

// An Account is a user or a role, with what it has been granted.
type Account struct {
	// ID tells the account from earlier ones of its name. The first of a name may have 0.
	ID     int64  `json:"id,omitempty"`
	Name   string `json:"name"`
	IsRole bool   `json:"is_role,omitempty"`
	// Verifiers has what each way of logging in checks a password against.
	// It is empty for a user who has no password.
	Verifiers map[string][]byte `json:"verifiers,omitempty"`
	LocalOnly bool              `json:"local_only,omitempty"` // logs in over loopback alone
	// Stamp is new whenever the password is, which ends what was signed in before.
	Stamp   string      `json:"stamp,omitempty"`
	Clients []APIClient `json:"api_clients,omitempty"`

	Admin     bool              `json:"admin,omitempty"`
	Roles     []string          `json:"roles,omitempty"`
	Objects   map[int64]Rights  `json:"objects,omitempty"`   // by ID, so that no grant outlives a DROP
	Databases map[string]Rights `json:"databases,omitempty"` // by name in lower case
}

// An Identity names one account, and no later one of the same name.
type Identity struct {
	Name string `json:"name"`
	ID   int64  `json:"id,omitempty"`
}

// Identity returns the account's.
func (a *Account) Identity() Identity { return Identity{a.Name, a.ID} }

// Credentials are what an API client signs in with. Only hashes of the secrets are kept.
type Credentials struct{ ID, Secret, RefreshToken string }

// An APIClient is a program that uses the REST API as the user whose account holds it.
type APIClient struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// SecretHash and TokenHash are SHA-256, which is enough for secrets that are random.
	SecretHash []byte    `json:"secret_hash"`
	TokenHash  []byte    `json:"token_hash"`
	CreatedAt  time.Time `json:"created_at"`
}

// Clone returns a copy that can be changed.
func (a *Account) Clone() *Account {
	c := *a
	c.Clients = slices.Clone(a.Clients)
	c.Roles, c.Objects, c.Databases = slices.Clone(a.Roles), map[int64]Rights{}, map[string]Rights{}
	maps.Copy(c.Objects, a.Objects)
	maps.Copy(c.Databases, a.Databases)
	return &c
}

// A Grant is a role, or rights on a connection, or else rights on a task, a
// table, or all the tables of a database, in which case On has no Name.
type Grant struct {
	Role   string
	Rights Rights
	On     Name
	// Connection takes the place of On.
	Connection string
	// Admin is everything, accounts and databases included.
	Admin bool
}

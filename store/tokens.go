package store

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ruflo-go/ruflo/engine/value"
)

// ErrNoToken means that a token was never created, or has been revoked.
var ErrNoToken = errors.New("there is no such token")

// Role is what a token may do.
type Role string

// The roles.
const (
	// Member starts flows, and reaches only the runs that it started and the approvals that are asked of it.
	Member Role = "member"
	// Proxy is a member that may also answer approvals on behalf of anyone whom it names.
	Proxy Role = "proxy"
	// Operator reaches every run of its namespace.
	Operator Role = "operator"
)

// Token is what the store knows of an API token, besides its SHA-256.
type Token struct {
	// ID names the token in lists, and grants nothing.
	ID              string
	User, Namespace string
	Role            Role
	// Flows, unless it is empty, has the only flows that the token reaches.
	Flows []string
	// Expires is zero for never.
	Created, Expires time.Time
}

// Expired reports whether the token's time has run out.
func (t *Token) Expired(now time.Time) bool { return !t.Expires.IsZero() && !now.Before(t.Expires) }

func (t *Token) code(c value.Coder) {
	c.Texts(&t.ID, &t.User, &t.Namespace)
	c.Time(&t.Created)
	if c.Reading() && !c.Decoder.More() {
		t.Role = Operator // It was made before there were roles, with these rights.
		return
	}
	value.Name(c, &t.Role)
	c.Strings(&t.Flows)
	c.Time(&t.Expires)
}

func tokenKey(secret string) key {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Tokens is the API tokens of a namespace.
type Tokens struct{ store *Store }

// Tokens returns the namespace's tokens.
func (s *Store) Tokens() Tokens { return Tokens{s} }

// Create makes a token with the User, Flows and Expires given, and the Role or else [Member]. The secret cannot be
// had again.
func (ts Tokens) Create(token Token) (secret string, _ Token, err error) {
	if strings.TrimSpace(token.User) == "" {
		return "", Token{}, errors.New("a token needs the name of its user")
	}
	token.Role = cmp.Or(token.Role, Member)
	if !slices.Contains([]Role{Member, Proxy, Operator}, token.Role) {
		return "", Token{}, fmt.Errorf("a token's role is %s, %s or %s, not %.40q", Member, Proxy, Operator, token.Role)
	}
	for _, name := range token.Flows {
		if err := CheckName(name); err != nil {
			return "", Token{}, err
		}
	}
	secret = "ruflo_" + rand.Text()
	k := tokenKey(secret)
	token.Created = time.Now().UTC()
	token.ID = hex.EncodeToString(k[:6])
	token.Namespace = ts.store.name
	err = ts.store.add(func(sp space) error {
		sp.save(tokens, k, &token)
		return nil
	})
	if err != nil {
		return "", Token{}, err
	}
	return secret, token, nil
}

// List returns the namespace's tokens, oldest first.
func (ts Tokens) List() ([]Token, error) {
	return query(ts.store, func(sp space) (list []Token) {
		for _, token := range decodeAll(sp.tx, tokens, nil, (*Token).code) {
			if token.Namespace == ts.store.name {
				list = append(list, token)
			}
		}
		slices.SortFunc(list, func(a, b Token) int { return a.Created.Compare(b.Created) })
		return list
	})
}

// Revoke removes a token of this namespace, given its ID or its secret.
func (ts Tokens) Revoke(id string) error {
	return ts.store.change(func(sp space) error {
		for k, token := range decodeAll(sp.tx, tokens, nil, (*Token).code) {
			named := token.ID == id || slices.Equal(k, tokenKey(id))
			if named && token.Namespace == ts.store.name {
				sp.remove(tokens, k)
				return nil
			}
		}
		return fmt.Errorf("%w in namespace %s; `ruflo token list` shows their ids", ErrNoToken, ts.store.name)
	})
}

// LookupToken returns the token that has a secret, or [ErrNoToken].
func (db *DB) LookupToken(secret string) (token Token, err error) {
	err = db.peek(func(t *tx) error {
		if !t.load(tokens, tokenKey(secret), &token) {
			return ErrNoToken
		}
		return nil
	})
	return token, err
}

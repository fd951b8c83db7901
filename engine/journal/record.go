package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/ruflo-go/ruflo/engine/machine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/value"
)

// Sealer keeps secrets.
type Sealer interface {
	// Seal encrypts and authenticates data. Unseal reverses that, or fails with [ErrNoKey].
	Seal(data []byte) ([]byte, error)
	Unseal(sealed []byte) ([]byte, error)
}

// Record is what one commit adds to a run: the events, for looking at it, and what a replay needs.
//
// Its bytes start with a form. A plain record is the events, then the rest. A sealed one is the masked events,
// then the secrets, the real events and the rest, encrypted.
type Record struct {
	Events []trace.Event
	// Secrets is set for a run that has any. It has those that are new, or all of them beside a snapshot.
	Secrets *Secrets

	// Beginning is set in the first record, and beside a snapshot.
	Beginning *Beginning
	Inputs    []Input
	// Draws are what the machine's World answered, in order.
	Draws []trace.Draw
	// Turn is the machine's turn as the record was cut, and Snapshot, if any, its state then.
	Turn     int64
	Snapshot []byte
	// Unstarted are the calls that had been ordered and were never begun, because the run was being suspended.
	Unstarted []int32
}

// Input is an input with the turn after which it was applied.
type Input struct {
	machine.Input
	Turn int64
}

// Beginning is what a replay starts from, besides the input in the first event.
type Beginning struct {
	Origin machine.Origin
	// Env names the variables that the flow reads and that were set.
	Env []string
}

// Secrets is what a [value.Masker] has learned.
type Secrets struct {
	Texts, Public []string
	Paths         []value.Path
}

// Teach passes the secrets on to a masker.
func (s *Secrets) Teach(m *value.Masker) {
	if s != nil {
		m.Public, m.Paths = s.Public, s.Paths
		m.Add(value.Strings(s.Texts))
	}
}

// The forms of a record, a plan or a mail. The numbers are stored.
const (
	formPlain byte = iota + 1
	formSealed
)

// Append encodes the record. With Secrets set it is sealed, and the masker hides them in the public part.
func (r *Record) Append(out []byte, plan *machine.Plan, masker *value.Masker, sealer Sealer) ([]byte, error) {
	if r.Secrets == nil {
		encoder := &value.Encoder{Bytes: append(out, formPlain)}
		r.code(value.Coder{Encoder: encoder}, plan)
		return encoder.Bytes, nil
	}
	public, private := &value.Encoder{}, &value.Encoder{}
	public.Len(len(r.Events))
	events := trace.EventCoder{Coder: value.Coder{Encoder: public}}
	for _, event := range r.Events {
		event = event.Masked(masker)
		events.Event(&event)
	}
	r.Secrets.code(value.Coder{Encoder: private})
	r.code(value.Coder{Encoder: private}, plan)
	return appendSealed(out, public.Bytes, private.Bytes, sealer)
}

func appendSealed(out, public, private []byte, sealer Sealer) ([]byte, error) {
	sealed, err := sealer.Seal(private)
	encoder := value.Encoder{Bytes: append(out, formSealed)}
	encoder.Len(len(public))
	return append(append(encoder.Bytes, public...), sealed...), err
}

// split returns the part of some data that anyone can read, and the sealed part if it has one.
func split(data []byte) (public, sealed []byte, err error) {
	switch {
	case len(data) == 0:
		return nil, nil, value.ErrDamaged
	case data[0] == formPlain:
		return data[1:], nil, nil
	case data[0] != formSealed:
		return nil, nil, fmt.Errorf("it is in form %d, which a newer ruflo wrote; upgrade to read it", data[0])
	}
	length, width := binary.Uvarint(data[1:])
	if width <= 0 || length >= uint64(len(data)-1-width) {
		return nil, nil, value.ErrDamaged
	}
	return data[1+width:][:length], data[1+width:][length:], nil
}

func (s *Secrets) code(c value.Coder) {
	c.Strings(&s.Texts)
	c.Strings(&s.Public)
	for path := range value.Each(c, &s.Paths) {
		value.Name(c, path)
	}
}

func (r *Record) code(c value.Coder, plan *machine.Plan) {
	events := trace.EventCoder{Coder: c}
	for event := range value.Each(c, &r.Events) {
		events.Event(event)
	}
	if value.Optional(c, &r.Beginning) {
		r.Beginning.Origin.Code(c)
		c.Strings(&r.Beginning.Env)
	}
	for input := range value.Each(c, &r.Inputs) {
		value.Signed(c, &input.Turn)
		input.Code(c, plan)
	}
	for draw := range value.Each(c, &r.Draws) {
		draw.Code(c)
	}
	value.Signed(c, &r.Turn)
	c.Bytes(&r.Snapshot)
	for id := range value.Each(c, &r.Unstarted) {
		value.Signed(c, id)
	}
}

// open returns a decoder at a record's real events, and its secrets if it is sealed.
func open(data []byte, sealer Sealer) (*value.Decoder, *Secrets, error) {
	public, sealed, err := split(data)
	if err != nil || sealed == nil {
		return value.NewDecoder(public), nil, err
	}
	private, err := sealer.Unseal(sealed)
	if err != nil {
		return nil, nil, err
	}
	decoder, secrets := value.NewDecoder(private), &Secrets{}
	secrets.code(value.Coder{Decoder: decoder})
	return decoder, secrets, decoder.Err()
}

// ReadRecord decodes a whole record of a run of the plan, secrets revealed.
func ReadRecord(data []byte, plan *machine.Plan, sealer Sealer) (*Record, error) {
	decoder, secrets, err := open(data, sealer)
	if err != nil {
		return nil, err
	}
	record := &Record{Secrets: secrets}
	record.code(value.Coder{Decoder: decoder}, plan)
	return record, decoder.Err()
}

// ReadSecrets returns a record's secrets, or nil if it is not sealed.
func ReadSecrets(data []byte, sealer Sealer) (*Secrets, error) {
	_, secrets, err := open(data, sealer)
	return secrets, err
}

// ReadEvents calls each with a record's events: the real ones given a sealer, and else the masked ones.
func ReadEvents(data []byte, sealer Sealer, each func(trace.Event) error) error {
	public, _, err := split(data)
	decoder := value.NewDecoder(public)
	if sealer != nil {
		decoder, _, err = open(data, sealer)
	}
	if err != nil {
		return err
	}
	var event trace.Event
	events := trace.EventCoder{Coder: value.Coder{Decoder: decoder}}
	for range decoder.Len() {
		event = trace.Event{}
		if events.Event(&event); decoder.Err() != nil {
			break
		}
		if err := each(event); err != nil {
			return err
		}
	}
	return decoder.Err()
}

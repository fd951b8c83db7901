package value

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

// The tags of the binary form. The numbers are stored.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagInt
	tagFloat
	tagBigInt
	tagString
	tagList
	tagLeaf
	tagBranch
	tagShared   // the nth large value of this stream, again
	tagRegrowth // the first items of the nth large value, then more items
)

// shareFrom is the size from which a value is written once in a stream, however often it appears.
const shareFrom = 96

// Encoder writes values and plain fields in a compact binary form that keeps every byte and keeps shared
// structure shared: a thousand snapshots of one context cost what changed between them. The zero Encoder is ready.
type Encoder struct {
	Bytes []byte

	large   int
	objects map[*Object]int
	texts   map[textIdentity]int
	lists   map[*Value]writtenList
}

type textIdentity struct {
	data   *byte
	length int
}

type writtenList struct{ number, length int }

// Uint writes a count.
func (e *Encoder) Uint(n uint64) { e.Bytes = binary.AppendUvarint(e.Bytes, n) }

// Int writes a signed number.
func (e *Encoder) Int(n int64) { e.Bytes = binary.AppendVarint(e.Bytes, n) }

// Len writes the number of elements that follow, each of at least one byte.
func (e *Encoder) Len(n int) { e.Uint(uint64(n)) }

// Bool writes a flag.
func (e *Encoder) Bool(b bool) {
	if b {
		e.tag(tagTrue)
	} else {
		e.tag(tagFalse)
	}
}

// Text writes a string.
func (e *Encoder) Text(text string) {
	e.Len(len(text))
	e.Bytes = append(e.Bytes, text...)
}

func (e *Encoder) tag(tag byte) { e.Bytes = append(e.Bytes, tag) }

func (e *Encoder) again(number int) {
	e.tag(tagShared)
	e.Len(number)
}

// next numbers a large value, once it has been written.
func (e *Encoder) next() int {
	if e.large++; e.large == 1 {
		e.objects, e.texts, e.lists = map[*Object]int{}, map[textIdentity]int{}, map[*Value]writtenList{}
	}
	return e.large - 1
}

// Value writes a value.
func (e *Encoder) Value(v Value) {
	switch v := v.(type) {
	case bool:
		e.Bool(v)
	case int64:
		e.tag(tagInt)
		e.Int(v)
	case float64:
		e.tag(tagFloat)
		e.Uint(math.Float64bits(v))
	case BigInt:
		e.tag(tagBigInt)
		e.Text(string(v))
	case string:
		e.string(v)
	case *List:
		e.list(v)
	case *Object:
		e.object(v)
	default:
		e.tag(tagNull)
	}
}

func (e *Encoder) string(text string) {
	identity := textIdentity{unsafe.StringData(text), len(text)}
	if number, ok := e.texts[identity]; ok {
		e.again(number)
		return
	}
	e.tag(tagString)
	e.Text(text)
	if len(text) >= shareFrom {
		number := e.next()
		e.texts[identity] = number
	}
}

func (e *Encoder) list(list *List) {
	items := list.items
	var earlier writtenList
	if list.size >= shareFrom {
		earlier = e.lists[&items[0]]
	}
	switch earlier.length {
	case 0:
		e.tag(tagList)
	case len(items):
		e.again(earlier.number)
		return
	default:
		kept := min(earlier.length, len(items))
		e.tag(tagRegrowth)
		e.Len(earlier.number)
		e.Len(kept)
		items = items[kept:]
	}
	e.Len(len(items))
	for _, item := range items {
		e.Value(item)
	}
	if list.size >= shareFrom {
		if number := e.next(); len(items) > 0 {
			e.lists[&list.items[0]] = writtenList{number, list.Len()}
		}
	}
}

func (e *Encoder) object(object *Object) {
	if object == nil {
		e.tag(tagNull)
		return
	}
	if number, ok := e.objects[object]; ok {
		e.again(number)
		return
	}
	if object.branch {
		e.tag(tagBranch)
	} else {
		e.tag(tagLeaf)
	}
	e.Len(len(object.entries))
	for _, field := range object.entries {
		e.Text(field.key)
		e.Value(field.value)
	}
	if object.size >= shareFrom {
		number := e.next()
		e.objects[object] = number
	}
}

// ErrDamaged is the error of a [Decoder] whose bytes no [Encoder] wrote.
var ErrDamaged = errors.New("the record is damaged")

// Decoder reads what an [Encoder] wrote. After a fault every read gives a zero, and [Decoder.Err] says so.
type Decoder struct {
	rest  []byte
	err   error
	depth int
	large []Value
	names map[string]string
}

// NewDecoder reads from data. What it returns does not refer to data.
func NewDecoder(data []byte) *Decoder { return &Decoder{rest: data} }

// Err returns [ErrDamaged] if any read failed.
func (d *Decoder) Err() error { return d.err }

// More reports whether there are bytes left.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// Fail marks the data as damaged, for a caller that finds a field out of range.
func (d *Decoder) Fail() { d.rest, d.err = nil, ErrDamaged }

// Uint reads a count.
func (d *Decoder) Uint() uint64 {
	n, width := binary.Uvarint(d.rest)
	if width <= 0 {
		d.Fail()
		return 0
	}
	d.rest = d.rest[width:]
	return n
}

// Int reads a signed number.
func (d *Decoder) Int() int64 {
	n := d.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Below reads a count that must be less than bound.
func (d *Decoder) Below(bound int) int {
	n := d.Uint()
	if n >= uint64(bound) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Len reads a number of elements, which is never more than the bytes left.
func (d *Decoder) Len() int {
	n := d.Uint()
	if n > uint64(len(d.rest)) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Bool reads a flag.
func (d *Decoder) Bool() bool { return d.Uint() == uint64(tagTrue) }

func (d *Decoder) bytes() []byte {
	n := d.Len()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.bytes()) }

// Name reads a string that is likely to repeat, and keeps one copy of it.
func (d *Decoder) Name() string {
	const worthwhile, most = 1 << 10, 1 << 10
	text := d.bytes()
	if name, ok := d.names[string(text)]; ok {
		return name
	}
	name := string(text)
	if len(d.rest) > worthwhile && len(d.names) < most {
		if d.names == nil {
			d.names = map[string]string{}
		}
		d.names[name] = name
	}
	return name
}

// Object reads a value that is an object or, as nil, null.
func (d *Decoder) Object() *Object {
	object, _ := d.Value().(*Object)
	return object
}

// Value reads a value.
func (d *Decoder) Value() Value {
	switch tag := byte(d.Below(int(tagRegrowth) + 1)); tag {
	case tagNull:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt:
		return d.Int()
	case tagFloat:
		return math.Float64frombits(d.Uint())
	case tagBigInt:
		return BigInt(d.Text())
	case tagString:
		text := d.Text()
		return d.keep(text, len(text))
	case tagShared:
		return d.shared()
	default:
		return d.container(tag)
	}
}

func (d *Decoder) keep(v Value, size int) Value {
	if size >= shareFrom {
		d.large = append(d.large, v)
	}
	return v
}

func (d *Decoder) shared() Value {
	if number := d.Below(len(d.large)); d.err == nil {
		return d.large[number]
	}
	return nil
}

func (d *Decoder) container(tag byte) Value {
	// An object takes a few levels of nodes for each level of JSON.
	if d.depth++; d.depth > 8*MaxDepth {
		d.Fail()
	}
	defer func() { d.depth-- }()
	if tag == tagLeaf || tag == tagBranch {
		return d.node(tag == tagBranch)
	}
	var list *List
	if tag == tagRegrowth {
		if list, _ = d.shared().(*List); list == nil {
			d.Fail()
			return nil
		}
		if kept := d.Below(list.Len() + 1); kept < list.Len() {
			list = list.Slice(0, kept)
		}
	}
	items := make([]Value, d.Len())
	for i := range items {
		items[i] = d.Value()
	}
	if list == nil {
		list = NewList(items...)
	} else {
		list = list.Append(items...)
	}
	return d.keep(list, list.size)
}

func (d *Decoder) node(branch bool) Value {
	entries := make([]entry, d.Below(fanOut+1))
	for i := range entries {
		entries[i] = entry{d.Name(), d.Value()}
		if branch && entries[i].node().Len() == 0 {
			d.Fail()
		}
	}
	if d.err != nil || len(entries) == 0 {
		return Empty
	}
	node := newNode(entries, branch)
	return d.keep(node, node.size)
}

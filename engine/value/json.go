package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// SyntaxError says where, in bytes from the start, a text stops being JSON that ruflo can hold.
type SyntaxError struct {
	Offset int
	Err    error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: %v", e.Offset, e.Err)
}
func (e *SyntaxError) Unwrap() error { return e.Err }

// ParseJSON reads one JSON value. Where a key repeats, its last value wins. Its errors are [*SyntaxError].
func ParseJSON(text []byte) (Value, error) {
	if len(text) > MaxSize {
		return nil, &SyntaxError{MaxSize, ErrTooLarge}
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	v, err := readJSON(decoder)
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return v, nil
		}
		err = errors.New("more text follows the value")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, &SyntaxError{int(syntax.ByteOffset), syntax.Err}
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("there is no value")
	}
	return nil, &SyntaxError{int(decoder.InputOffset()), err}
}

func readJSON(decoder *jsontext.Decoder) (Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	switch token.Kind() {
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		return ParseNumber(token.String())
	case '[':
		var items []Value
		for decoder.PeekKind() != ']' {
			item, err := readJSON(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = decoder.ReadToken()
		return NewList(items...), err
	case '{':
		return readJSONObject(decoder)
	}
	return nil, nil
}

func readJSONObject(decoder *jsontext.Decoder) (Value, error) {
	var entries []entry
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			return fromEntries(entries), nil
		}
		field := entry{key: token.String()}
		if field.value, err = readJSON(decoder); err != nil {
			return nil, err
		}
		entries = append(entries, field)
	}
}

// IsNumber reports whether JSON would read text as a number.
func IsNumber(text string) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	return text != "" && (text[0] == '-' || digit(text[0])) && digit(text[len(text)-1]) && jsontext.Value(text).IsValid()
}

// ParseNumber reads a text for which [IsNumber] holds.
func ParseNumber(text string) (Value, error) {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n, nil
		}
		return BigInt(text), nil
	}
	if whole, fraction, _ := strings.Cut(text, "."); fraction != "" && strings.Trim(fraction, "0") == "" {
		return ParseNumber(whole)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("the number %.40s is out of range", text)
	}
	return Number(f), nil
}

// AppendJSON appends v as compact JSON with sorted keys.
func AppendJSON(out []byte, v Value) []byte { return printer{}.append(out, v) }

// JSON returns v as compact JSON.
func JSON(v Value) string { return string(AppendJSON(nil, v)) }

// Indented returns v as JSON with two spaces a level.
func Indented(v Value) string { return string(printer{newline: "\n"}.append(nil, v)) }

// Text returns v as it appears inside longer text: a string as itself, anything else as compact JSON with whole
// numbers in plain digits.
func Text(v Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(printer{plainDigits: true}.append(nil, v))
}

// Preview returns v as compact JSON cut to about limit bytes, with "…" where it was cut. It costs the same
// however large v is.
func Preview(v Value, limit int) string {
	text := printer{limit: limit + 1}.append(nil, v)
	if len(text) <= limit {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:limit]), "") + "…"
}

// MarshalJSON lets encoding/json print an object.
func (o *Object) MarshalJSON() ([]byte, error) { return AppendJSON(nil, o), nil }

// MarshalJSON lets encoding/json print a list.
func (l *List) MarshalJSON() ([]byte, error) { return AppendJSON(nil, l), nil }

// MarshalJSON lets encoding/json print all the digits.
func (n BigInt) MarshalJSON() ([]byte, error) { return []byte(n), nil }

type printer struct {
	newline     string // what starts a line at this depth; empty for compact output
	plainDigits bool
	limit       int // stop once this much is printed; 0 for never
}

func (p printer) append(out []byte, v Value) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(out, v)
	case int64:
		return strconv.AppendInt(out, v, 10)
	case float64:
		format := byte('f')
		if size := math.Abs(v); size < 1e-6 || size > exactFloats && !p.plainDigits {
			format = 'e'
		}
		return strconv.AppendFloat(out, v, format, -1, 64)
	case BigInt:
		return append(out, v...)
	case string:
		if p.limit > 0 {
			v = v[:min(len(v), p.limit)]
		}
		out, _ = jsontext.AppendQuote(out, v) // Its only error reports bytes that it has replaced.
		return out
	case *List:
		return p.appendList(out, v)
	case *Object:
		return p.appendObject(out, v)
	}
	return append(out, "null"...)
}

func (p printer) deeper() printer {
	if p.newline != "" {
		p.newline += "  "
	}
	return p
}

func (p printer) full(out []byte) bool { return p.limit > 0 && len(out) >= p.limit }

func (p printer) appendList(out []byte, list *List) []byte {
	if list.Len() == 0 {
		return append(out, "[]"...)
	}
	inner, separator := p.deeper(), byte('[')
	for _, item := range list.items {
		if p.full(out) {
			break
		}
		out = inner.append(append(append(out, separator), inner.newline...), item)
		separator = ','
	}
	return append(append(out, p.newline...), ']')
}

func (p printer) appendObject(out []byte, object *Object) []byte {
	if object.Len() == 0 {
		return append(out, "{}"...)
	}
	inner, separator := p.deeper(), byte('{')
	for key, v := range object.All() {
		if p.full(out) {
			break
		}
		out = append(inner.append(append(append(out, separator), inner.newline...), key), ':')
		if p.newline != "" {
			out = append(out, ' ')
		}
		out, separator = inner.append(out, v), ','
	}
	return append(append(out, p.newline...), '}')
}

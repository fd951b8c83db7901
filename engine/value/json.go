package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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

package value

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// LearnText finds the secrets in JSON that is still text, such as what a script prints: the strings under keys that
// look secret. A flow may parse that text only steps later, when it has long been logged and stored.
func (m *Masker) LearnText(text string) {
	const longestKey = 128
	for {
		end := strings.Index(text, `":`)
		if end < 0 {
			return
		}
		key := text[max(0, end-longestKey):end]
		key, text = key[strings.LastIndexByte(key, '"')+1:], strings.TrimLeft(text[end+2:], " \t")
		if !strings.HasPrefix(text, `"`) || !m.SecretKey(key) {
			continue
		}
		closing := 1
		for ; closing < len(text) && text[closing] != '"' && text[closing] != '\n'; closing++ {
			if text[closing] == '\\' {
				closing++
			}
		}
		closing = min(closing+1, len(text))
		if secret, err := jsontext.AppendUnquote(nil, text[:closing]); err == nil {
			m.Add(string(secret))
			m.Add(text[1 : closing-1]) // as it was escaped here
		}
		text = text[closing:]
	}
}

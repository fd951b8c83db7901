package flow

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/clipperhouse/displaywidth"

	"github.com/ruflo-go/ruflo/engine/value"
)

// An excerpt shows at most this many characters on each side of its caret.
const excerptReach = 60

// Excerpt returns two lines: the source line, with its literal secrets masked, and a caret under the problem.
func (p Problem) Excerpt() string { return excerpter{}.excerpt(p) }

// Report returns each problem followed by its excerpt.
func (ps Problems) Report() string {
	var report strings.Builder
	cache := excerpter{}
	for _, problem := range ps {
		report.WriteString(problem.Error() + "\n")
		if excerpt := cache.excerpt(problem); excerpt != "" {
			report.WriteString(excerpt + "\n")
		}
	}
	return report.String()
}

// excerpter keeps, for each flow, what is costly to find again.
type excerpter map[*Doc]*blankedSource

// blankedSource is a text in which a zero byte stands for each byte of a secret.
type blankedSource struct {
	*Source
	blanked []byte
}

func (cache excerpter) excerpt(p Problem) string {
	if p.doc == nil {
		return ""
	}
	if cache[p.doc] == nil {
		cache[p.doc] = p.doc.blankSecrets()
	}
	source := cache[p.doc]
	line, start := source.line(p.Line)
	if len(line) == 0 {
		return ""
	}
	end := start + len(line)
	caret := min(source.Offset(p.Position), end)
	const reachBytes = 4*excerptReach + 4
	before := []rune(shown(source.blanked[max(start, caret-reachBytes):caret]))
	after := []rune(shown(source.blanked[caret:min(end, caret+reachBytes)]))
	if len(before) > excerptReach || caret-reachBytes > start {
		before = append([]rune("…"), before[max(0, len(before)-excerptReach):]...)
	}
	if len(after) > excerptReach || caret+reachBytes < end {
		after = append(after[:min(len(after), excerptReach)], '…')
	}
	number := strconv.Itoa(p.Line)
	return fmt.Sprintf("  %s | %s%s\n  %*s | %*s^", number, string(before), string(after), len(number), "", displaywidth.String(string(before)), "")
}

var (
	blanks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x00+") })
	// keyAndValue finds what looks like a pair, in a text that may not parse.
	keyAndValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w-]+)["']?[ \t]*:[ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s{\[][^,\r\n]*)`)
	})
)

func shown(blanked []byte) string {
	return value.PrintableLine(blanks().ReplaceAllString(string(blanked), value.Masked))
}

func (d *Doc) blankSecrets() *blankedSource {
	source := &blankedSource{d.Source(), bytes.ReplaceAll(d.Text, []byte{0}, []byte{1})}
	masker := &value.Masker{Public: d.Public}
	for _, n := range d.secretNodes(masker) {
		from := source.Within(n, 0)
		clear(source.blanked[from:max(from, source.Within(n, len(n.Text)))])
		masker.Add(n.Value)
	}
	for _, secret := range masker.Secrets() {
		if masker.Text(" "+secret) != " "+secret {
			source.blanked = bytes.ReplaceAll(source.blanked, []byte(secret), make([]byte, len(secret)))
		}
	}
	// What the parser did not understand has no tree to go by, so its secrets are known by their looks.
	marked := d.Root == nil && bytes.Contains(d.Text, []byte("secret"))
	for _, match := range keyAndValue().FindAllSubmatchIndex(d.Text, -1) {
		key, text := string(d.Text[match[2]:match[3]]), string(d.Text[match[4]:match[5]])
		flag := strings.HasPrefix(text, "true") || strings.HasPrefix(text, "false")
		if (masker.SecretKey(key) || marked && key == "default") && !flag && !interpolated(text) {
			clear(source.blanked[match[4]:match[5]])
		}
	}
	return source
}

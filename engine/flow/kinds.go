package flow

import "slices"

// KindInfo describes one kind of step.
type KindInfo struct {
	Kind Kind
	// Symbol takes one terminal cell.
	Symbol string
	Help   string
	// Fields are the kind's own keys, beside [CommonFields]. The first is the key that names the kind.
	Fields    []Field
	NeedsName bool
	// Example is one step, as YAML.
	Example string
}

// Kinds describes every kind of step, the commonest first. The result must not be changed.
func Kinds() []KindInfo { return kinds }

// Info describes the kind. It is the zero KindInfo for one that is no kind of step.
func (k Kind) Info() KindInfo {
	if at := slices.IndexFunc(kinds, func(info KindInfo) bool { return info.Kind == k }); at >= 0 {
		return kinds[at]
	}
	return KindInfo{}
}

// Symbol returns the kind's one-cell symbol.
func (k Kind) Symbol() string {
	if symbol := k.Info().Symbol; symbol != "" {
		return symbol
	}
	return "·"
}

var kinds = []KindInfo{
	{Kind: Run, Symbol: "$", Help: "Run a shell script.", NeedsName: true, Fields: []Field{
		{Key: "run", Type: TypeScript, Required: true, Help: "The script. Each ${{ }} arrives as data, never as code."},
		{Key: "env", Type: TypeTextMap, Help: "Environment variables to add; null adds none."},
		{Key: "dir", Type: TypeTemplate, Help: "The working directory; by default where the run started."},
		{Key: "stdin", Type: TypeTemplate, Help: "The script's standard input."},
		{Key: "shell", Type: TypeChoice, Default: "bash", Choices: []string{"bash", "sh"}, Help: "bash -eo pipefail, or sh -e."},
		{Key: "parse", Type: TypeChoice, Choices: []string{"json", "lines"}, Help: "Make the output the parsed stdout."},
		{Key: "into", Type: TypePath, Help: "Where to put the output: {stdout, stderr, code}, or the parsed stdout."},
	}, Example: "name: changed\nrun: git diff --name-only ${{ base }}\nparse: lines\ninto: files"},

	{Kind: Set, Symbol: "=", Help: "Write values into the context.", Fields: []Field{
		{Key: "set", Type: TypeAssignments, Required: true, Help: "Paths and their values, written in order; all or none."},
	}, Example: "set:\n  total: ${{ sum(order.items, .price * .qty) }}\n  invoice.net: ${{ total * 0.8 }}"},

	{Kind: HTTP, Symbol: "⇄", Help: "Make an HTTP request.", NeedsName: true, Fields: []Field{
		{Key: "http", Type: TypeObject, Required: true, Fields: httpFields, Short: "url", Help: "The request. Its timeout is 30s by default."},
		{Key: "into", Type: TypePath, Help: "Where to put the response: {status, headers, body}."},
	}, Example: "name: charge\nhttp:\n  url: https://pay.example.com/orders/${{ order.id }}/charges\n  json:\n    amount: ${{ total }}\ninto: payment"},

	{Kind: Task, Symbol: "ƒ", Help: "Call a Go function registered with the engine.", Fields: []Field{
		{Key: "task", Type: TypeText, Required: true, Help: "The name that the function is registered under."},
		{Key: "with", Type: TypeValue, Help: "Its arguments."},
		{Key: "into", Type: TypePath, Help: "Where to put its output."},
	}, Example: "task: score\nwith:\n  user: ${{ user.id }}\ninto: risk"},

	{Kind: Log, Symbol: "¶", Help: "Write a line to the run's log.", Fields: []Field{
		{Key: "log", Type: TypeTemplate, Required: true, Help: "The line."},
	}, Example: "log: charging ${{ total }}"},

	{Kind: If, Symbol: "◇", Help: "Take one of two branches.", Fields: []Field{
		{Key: "if", Type: TypeCondition, Required: true, Help: "The condition."},
		{Key: "then", Type: TypeSteps, Required: true, Or: "else", Help: "Steps for when it is true."},
		{Key: "else", Type: TypeSteps, Help: "Steps for when it is false."},
	}, Example: "if: total > 1000\nthen:\n  - set: {tier: gold}\nelse:\n  - set: {tier: basic}"},

	{Kind: Switch, Symbol: "◆", Help: "Take the first case that matches.", Fields: []Field{
		{Key: "switch", Type: TypeCases, Required: true, Help: "The cases, tried in order.", Fields: []Field{
			{Key: "when", Type: TypeCondition, Required: true, Help: "The case's condition."},
			{Key: "then", Type: TypeSteps, Required: true, Help: "The case's steps."},
		}},
		{Key: "else", Type: TypeSteps, Help: "Steps for when no case matches; without them that is a failure."},
	}, Example: "switch:\n  - when: amount > 10000\n    then: {set: {approver: director}}\n  - when: amount > 100\n    then: {set: {approver: manager}}\nelse: {halt: no approval needed}"},

	{Kind: Parallel, Symbol: "∥", Help: "Run branches at the same time.", Fields: []Field{
		{Key: "parallel", Type: TypeBranches, Required: true, Help: "The branches, each a step or a list of steps."},
		{Key: "join", Type: TypeChoice, Default: "all", Choices: []string{"all", "any"}, Help: "Wait for all the branches, or for the first that succeeds."},
		{Key: "concurrency", Type: TypeInteger, Help: "How many branches run at once; by default all."},
	}, Example: "parallel:\n  - {name: lint, run: make lint}\n  - - {name: build, run: make}\n    - {name: test, run: make test}"},

	{Kind: Foreach, Symbol: "↻", Help: "Run steps for each item of a list.", Fields: []Field{
		{Key: "foreach", Type: TypeList, Required: true, Help: "An expression that gives the list."},
		{Key: "as", Type: TypeText, Default: "item", Help: "The variable that holds the item."},
		{Key: "index_as", Type: TypeText, Default: "index", Help: "The variable that holds its position, from 0."},
		{Key: "concurrency", Type: TypeInteger, Default: "1", Help: "How many items run at once. Above 1, only collect comes out."},
		{Key: "rate", Type: TypeRate, Help: "The most starts in a period, such as 10/s or 100/5m."},
		{Key: "tolerate", Type: TypeInteger, Default: "0", Help: "How many iterations may fail."},
		{Key: "do", Type: TypeSteps, Required: true, Help: "The steps of one iteration."},
		{Key: "collect", Type: TypeValue, Help: "A value to keep from the end of each iteration."},
		{Key: "into", Type: TypePath, Help: "Where to put the collected values, in item order."},
	}, Example: "foreach: hosts\nas: host\nconcurrency: 4\ndo:\n  - {name: uptime, run: 'ssh -- ${{ host }} uptime', into: out}\ncollect: ${{ out.stdout }}\ninto: uptimes"},

	{Kind: While, Symbol: "↻", Help: "Repeat steps while a condition holds.", Fields: []Field{
		{Key: "while", Type: TypeCondition, Required: true, Help: "The condition, tested before each iteration."},
		{Key: "max", Type: TypeInteger, Default: "10000", Help: "Needing more iterations than this is a failure."},
		{Key: "do", Type: TypeSteps, Required: true, Help: "The steps of one iteration."},
	}, Example: "while: page <= pages\ndo:\n  - set:\n      page: ${{ page + 1 }}"},

	{Kind: Group, Symbol: "≡", Help: "Group steps under one name, condition, timeout or retry.", Fields: []Field{
		{Key: "steps", Type: TypeSteps, Required: true, Help: "The steps, run in order."},
	}, Example: "name: release\ntimeout: 10m\nsteps:\n  - {name: build, run: make}\n  - {name: upload, run: make upload}"},

	{Kind: Try, Symbol: "△", Help: "Handle a failure, or always clean up.", Fields: []Field{
		{Key: "try", Type: TypeSteps, Required: true, Help: "The steps to guard. If one fails, those completed are undone."},
		{Key: "catch", Type: TypeSteps, Help: "Steps that run after a failure; then the flow goes on."},
		{Key: "finally", Type: TypeSteps, Help: "Steps that always run last."},
	}, Example: "try:\n  - {name: migrate, run: ./migrate}\ncatch:\n  - log: ${{ lastError.message }}\nfinally:\n  - {name: unlock, run: ./unlock}"},

	{Kind: Subflow, Symbol: "▣", Help: "Run another flow.", Fields: []Field{
		{Key: "subflow", Type: TypeText, Required: true, Help: "A stored flow's name, or a file relative to this one."},
		{Key: "with", Type: TypeMap, Help: "Its whole input. Without this it works on the caller's context."},
		{Key: "into", Type: TypePath, Help: "Where to put its result."},
	}, Example: "subflow: ./pay.yaml\nwith:\n  amount: ${{ total }}\ninto: receipt"},

	{Kind: Approval, Symbol: "✎", Help: "Wait for people to approve or reject.", NeedsName: true, Fields: []Field{
		{Key: "approval", Type: TypeObject, Required: true, Fields: approvalFields, Short: "message", Help: "Who decides what. Every key is optional."},
		{Key: "into", Type: TypePath, Help: "Where to put the decision: {outcome, approved_by, votes}."},
	}, Example: "name: sign-off\napproval:\n  message: Pay ${{ amount }}?\n  by: [finance, legal]\n  need: all\ntimeout: 5d\ninto: decision"},

	{Kind: Wait, Symbol: "⚑", Help: "Wait for a signal from outside.", NeedsName: true, Fields: []Field{
		{Key: "wait", Type: TypeTemplate, Required: true, Help: "The signal's name. One that comes early is kept."},
		{Key: "into", Type: TypePath, Help: "Where to put the signal's payload."},
	}, Example: "name: funds\nwait: funded\ntimeout: 2d\ninto: transfer"},

	{Kind: Sleep, Symbol: "◷", Help: "Wait for a while, or until a time.", Fields: []Field{
		{Key: "sleep", Type: TypeDuration, Required: true, Help: "How long.", Fields: []Field{
			{Key: "until", Type: TypeTemplate, Required: true, Help: "A time such as 2030-01-31T09:00:00Z."},
		}},
	}, Example: "sleep: 1.5s"},

	{Kind: Fail, Symbol: "✗", Help: "Fail with a message.", Fields: []Field{
		{Key: "fail", Type: TypeTemplate, Required: true, Help: "The message."},
		{Key: "code", Type: TypeValue, Help: "A code for catch and retry to read, as lastError.code."},
	}, Example: "fail: the order is empty\nwhen: len(order.items) == 0"},

	{Kind: Halt, Symbol: "■", Help: "End this flow early and well.", Fields: []Field{
		{Key: "halt", Type: TypeTemplate, Required: true, Help: "The reason, which may be left empty."},
	}, Example: "halt: nothing to do\nwhen: len(files) == 0"},

	{Kind: Unset, Symbol: "≠", Help: "Remove values from the context.", Fields: []Field{
		{Key: "unset", Type: TypePaths, Required: true, Help: "The paths to remove."},
	}, Example: "unset: [draft, user.notes]"},

	{Kind: Break, Symbol: "↧", Help: "Leave the nearest sequential loop.", Fields: []Field{
		{Key: "break", Type: TypeTrue, Required: true, Help: "Always true; add when to make it conditional."},
	}, Example: "break: true\nwhen: healthy"},

	{Kind: Continue, Symbol: "↥", Help: "Go to the next turn of the nearest sequential loop.", Fields: []Field{
		{Key: "continue", Type: TypeTrue, Required: true, Help: "Always true; add when to make it conditional."},
	}, Example: "continue: true\nwhen: item.archived"},
}

package console

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

// Version returns the program's own version if it has one, else the release's, else that of the build.
func Version(own string) string {
	if info, ok := debug.ReadBuildInfo(); ok && own+version == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return cmp.Or(own, version, "(devel)")
}

// Group adds commands under a heading of the parent's help, in this order.
func Group(parent *cobra.Command, title string, commands ...*cobra.Command) {
	cobra.EnableCommandSorting = false
	parent.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		parent.AddCommand(command)
	}
}

// help prints a command's help. Its examples take the name of the program, which need not be ruflo.
func help(command *cobra.Command, _ []string) {
	command.Example = strings.ReplaceAll(command.Example, " ruflo ", " "+command.Root().Name()+" ")
	text := command.Short + ".\n\n"
	if command.Long != "" {
		text += command.Long + "\n\n"
	}
	_, _ = fmt.Fprint(command.OutOrStdout(), text, command.UsageString())
}

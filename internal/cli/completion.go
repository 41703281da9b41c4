package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"panelwatch/engine/classify"
	"panelwatch/engine/panel"
	"panelwatch/internal/evaluate"
	"panelwatch/internal/journal"
	"panelwatch/sources/live"
)

// addCompletions tells the shell what a command's arguments and flags take,
// going by the words for them in its usage line and its flags' help.
func addCompletions(cmd *cobra.Command) {
	argument := ""
	if words := strings.Fields(cmd.Use); len(words) > 1 {
		argument = strings.Trim(words[1], "[].")
	}
	complete := map[string]cobra.CompletionFunc{
		"": cobra.NoFileCompletions, "SOURCE": completeSource, "JOURNAL": completeJournal, "MANIFEST": completeFiles("csv", "tsv", "txt"),
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = complete[argument]
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var completion cobra.CompletionFunc
		switch takes, _ := pflag.UnquoteUsage(flag); {
		case flag.Name == "panel":
			completion = completeFiles("toml")
		case flag.Name == "classifier":
			completion = cobra.FixedCompletions(classify.Kinds, cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "study":
			names := []string{"all"}
			for _, study := range evaluate.Studies {
				names = append(names, study.Name)
			}
			completion = cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
		case takes == "manifest":
			completion = complete["MANIFEST"]
		case takes == "" || slices.Contains([]string{"file", "command"}, takes):
			return // a switch, or the shell's own choice of files
		default:
			completion = cobra.NoFileCompletions
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, completion) // fails if the command has its own, which then stands
	})
}

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// completeSource offers streams once their scheme is plain, and files otherwise.
func completeSource(_ *cobra.Command, _ []string, typed string) (urls []string, _ cobra.ShellCompDirective) {
	if !strings.HasPrefix(typed, "serial:") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ports, _ := live.Ports() // with none, there is nothing to offer
	for _, port := range ports {
		urls = append(urls, port.URL)
	}
	return urls, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeJournal offers the panels that have a journal in the state folder or, if none fits, files.
func completeJournal(_ *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	example, _ := journal.DefaultPath("", &panel.Panel{}) // with no state folder, there are none
	paths, _ := filepath.Glob(filepath.Join(filepath.Dir(example), "*"+filepath.Ext(example)))
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)); strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

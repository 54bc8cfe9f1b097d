package promises

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z][a-z -]*?)(?: \(([a-z,]+)\))?(?: [<\[]\S+)* {2,}[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)`)
	helpEnv     = regexp.MustCompile(`\$SCORERANK_\w+`)
)

// commandLines lists every command under a path with its aliases, flags and variables, as help shows them.
func commandLines(t *testing.T, v version, path string) []string {
	help, err := v.command(t, append(strings.Fields(path), "--help")...).Output()
	check(t, err)
	lines := []string{path}
	for _, flag := range helpFlag.FindAllStringSubmatch(string(help), -1) {
		lines = append(lines, path+" "+flag[2], strings.TrimSpace(path+" "+flag[1]))
	}
	for _, variable := range helpEnv.FindAllString(string(help), -1) {
		lines = append(lines, path+" "+variable)
	}
	for _, command := range helpCommand.FindAllStringSubmatch(string(help), -1) {
		words := strings.Fields(command[1])
		lines = append(lines, commandLines(t, v, strings.TrimSpace(path+" "+words[len(words)-1]))...)
		for alias := range strings.SplitSeq(command[2], ",") {
			lines = append(lines, strings.TrimSpace(path+" "+alias))
		}
	}
	return lines
}

func lost(before, after []string) (gone []string) {
	for _, line := range before {
		if !slices.Contains(after, line) {
			gone = append(gone, line+" is gone")
		}
	}
	return gone
}

func TestReleasedCommandsStay(t *testing.T) {
	before, after := commandLines(t, released, ""), commandLines(t, today, "")
	expectNone(t, lost(before, after))
	for _, line := range []string{"dead-letters retry", "board create", "board put --tie-order", "export -o", "serve $SCORERANK_ADMIN_KEY"} {
		without := slices.DeleteFunc(slices.Clone(after), func(other string) bool { return other == line })
		expectFound(t, lost(before, without), line+" is gone")
	}
}

// terraformBlock relies on the layout that terraform fmt enforces.
var terraformBlock = regexp.MustCompile(`(?ms)^((?:variable|output) "\w+") \{\n.*?^\}`)

func terraformSource(t *testing.T, v version) (source string) {
	paths, err := filepath.Glob(filepath.Join(string(v), "terraform", "*.tf"))
	check(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(t, err)
		source += string(content)
	}
	return source
}

func brokenTerraform(before, after string) []string {
	read := func(source string) (declared, required []string) {
		for _, block := range terraformBlock.FindAllStringSubmatch(source, -1) {
			declared = append(declared, block[1])
			if strings.HasPrefix(block[1], "variable") && !strings.Contains(block[0], "\n  default ") {
				required = append(required, block[1])
			}
		}
		return declared, required
	}
	wasDeclared, wasRequired := read(before)
	declared, required := read(after)
	broken := lost(wasDeclared, declared)
	for _, variable := range required {
		if !slices.Contains(wasRequired, variable) {
			broken = append(broken, variable+" needs a default")
		}
	}
	return broken
}

func TestReleasedTerraformStays(t *testing.T) {
	before := terraformSource(t, released)
	expectNone(t, brokenTerraform(before, terraformSource(t, today)))
	expectFound(t, brokenTerraform(before, strings.Replace(before, `variable "region"`, `variable "place"`, 1)), `variable "region" is gone`)
	expectFound(t, brokenTerraform(before, before+"variable \"tier\" {\n  type = string\n}\n"), `variable "tier" needs a default`)
}

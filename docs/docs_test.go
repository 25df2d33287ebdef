package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gavel/gavel/gate"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryRecipeIsAValidGateFileWithNoWarning(t *testing.T) {
	recipes := regexp.MustCompile("(?s)```json\r?\n(.*?)```").FindAllStringSubmatch(read(t, "recipes.md"), -1)
	if len(recipes) != 3 {
		t.Fatalf("there are %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		if rules, err := gate.Parse([]byte(recipe[1])); err != nil {
			t.Error(err)
		} else if warnings := rules.Warnings(); len(warnings) > 0 {
			t.Error(warnings)
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	marks   = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md") {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			found := match[2] == ""
			for _, h := range heading.FindAllStringSubmatch(read(t, target), -1) {
				found = found || match[2] == strings.ReplaceAll(strings.ToLower(marks.ReplaceAllString(h[1], "")), " ", "-")
			}
			if !found {
				t.Errorf("%s links to %s#%s", page, target, match[2])
			}
		}
	}
}

package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

func fullText(t testing.TB) string    { return sample(t, "full.toml") }
func outsideText(t testing.TB) string { return sample(t, "outside.toml") }

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(text)
}

func TestFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	text := fullText(t)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		must(t, err)
		return encoded
	}
	want := mustLoad(t, text)
	for name, saved := range map[string]string{
		"byte order mark":  "\uFEFF" + text,
		"CRLF":             crlf,
		"UTF-16 LE":        utf16(unicode.LittleEndian),
		"UTF-16 BE":        utf16(unicode.BigEndian),
		"no final newline": strings.TrimSpace(text),
		"upper-case keys":  regexp.MustCompile(`(?m)^(\w+ =|\[+\w+)`).ReplaceAllStringFunc(text, strings.ToUpper),
	} {
		if diff := cmp.Diff(want, mustLoad(t, saved), cmpopts.IgnoreUnexported(File{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	var pages []byte
	for _, name := range []string{"config.md", "models.md", "irc.md"} {
		page, err := os.ReadFile(filepath.Join("..", "docs", name))
		must(t, err)
		pages = append(pages, page...)
	}
	for _, match := range regexp.MustCompile(`(?m)^(\w+) =`).FindAllStringSubmatch(fullText(t)+outsideText(t), -1) {
		if !strings.Contains(string(pages), "`"+match[1]+"`") {
			t.Errorf("no page has the key %s", match[1])
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(fullText(f))
	f.Add(outsideText(f))
	f.Add(onIRC + `[agents."ada.channels".x]`)
	for _, mistake := range mistakes {
		if len(mistake.text) < 1000 {
			f.Add(mistake.text)
		}
	}
	path := filepath.Join(f.TempDir(), "gavel.toml")
	f.Fuzz(func(t *testing.T, text string) {
		write(t, path, text)
		file, err := Load(path)
		if err == nil {
			for name, agent := range file.Agents {
				agent.Gate = "" // it could name any file on the machine
				file.Agents[name] = agent
			}
			_, err = file.Host(quiet)
		}
		if err != nil && !strings.HasPrefix(err.Error(), path+":") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

func self(t *testing.T) string {
	path, err := os.Executable()
	must(t, err)
	return path
}

// newOutsideProject has one agent, ada, of a kind, which is one of the children.
func newOutsideProject(t *testing.T, kind, child, arg string) project {
	p := project{t: t, dir: t.TempDir()}
	p.write("gavel.toml", fmt.Sprintf(`listen = "127.0.0.1:0"
		models.main = { provider = "openai", name = "m", base_url = "http://127.0.0.1:9", api_key = "${MODEL_KEY}" }
		[agents.ada]
		%s = [%q, %q, %q]
		env = { COLOUR = "blue", OWN_KEY = "the-agents-own-key" }`, kind, self(t), child, arg))
	return p
}

func TestExecAgentAnswersFromItsOwnFolderAndHasNoneOfGavelsKeys(t *testing.T) {
	t.Setenv("GAVEL_TOKEN", "the-hosts-token")
	p := newOutsideProject(t, "exec", "tell-environment", "")
	p.env = []string{"GAVEL_TOKEN=the-hosts-token", "OPENAI_API_KEY=" + dummyKey}
	p.start()
	got := p.gavel("ask", "what do you see?")
	got.wantParts(0, filepath.Join("workspaces", "ada")+"\n", "COLOUR=blue", "OWN_KEY=[secret]", "GAVEL_TOOLS_URL=")
	for _, name := range []string{"GAVEL_TOKEN", "MODEL_KEY", "OPENAI_API_KEY"} {
		if strings.Contains(got.stdout, name) {
			t.Errorf("the agent has %s:\n%s", name, got.stdout)
		}
	}
}

func TestKilledHostLeavesNoChild(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux promises this")
	}
	t.Parallel()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	must(t, listener.SetDeadline(time.Now().Add(patience)))
	host := newOutsideProject(t, "exec", "linger-with-child", listener.Addr().String()).start()
	host.say("ops", "@ada take your time")
	var alive [2]net.Conn
	for i := range alive {
		alive[i], err = listener.Accept()
		must(t, err)
		defer alive[i].Close()
	}

	host.kill()
	for _, conn := range alive {
		must(t, conn.SetDeadline(time.Now().Add(patience)))
		if _, err := io.Copy(io.Discard, conn); err != nil {
			t.Errorf("a process outlived the host: %v", err)
		}
	}
}

func TestApprovalIsGivenFromCommandLineAndAgentRepliesThroughBridge(t *testing.T) {
	t.Parallel()
	p := newOutsideProject(t, "acp", "speak-acp", "")
	host := p.start()
	host.say("ops", "@ada deploy")
	host.await("waiting on a person")
	p.gavel("status").wantParts(0, "  approval  1.2 in local:ops: `gavel approve 1.2 [--always]` or `gavel decline 1.2`, by TIME\n", "make deploy")
	p.gavel("answer", "1.2", "no").wantParts(1, "1.2 takes /approve or /decline.")
	p.gavel("answer", "1.2", "").wantParts(1, "the answer is empty")

	p.gavel("approve", "1.2", "--always").want(0, "1.2 is approved for its conversation.\n")
	host.awaitState("g1", "replied")
	p.gavel("why", "I was told").wantParts(0, "> I was told yes")
	p.gavel("decline", "1.2").wantParts(1, `nothing with the id "1.2" is waiting`)
	host.say("ops", "@ada again")
	host.awaitState("g5", "replied")
}

func TestAskSaysWhatIsWaitingAndGoesOnOnceItIsAnswered(t *testing.T) {
	t.Parallel()
	p := newOutsideProject(t, "acp", "speak-acp", "")
	p.start()
	said, status := &process{project: p, output: newTranscript()}, make(chan int, 1)
	go func() {
		status <- run(t.Context(), []string{"ask", "deploy", "-c", p.path("gavel.toml")}, &invocation{stdout: said.output, stderr: said.output})
	}()
	said.await("(?s)ada is waiting:.*`gavel decline 1.2`.*make deploy")
	p.gavel("decline", "1.2").want(0, "1.2 is declined.\n")
	said.await("I was told no")
	if got := receive(t, "the command", status); got != 0 {
		t.Errorf("status = %d, want 0", got)
	}
}

func TestAskWithNoHostDeclinesAndSaysSo(t *testing.T) {
	t.Chdir(t.TempDir())
	got := gavelWith(t, "", "ask", "--acp", `"`+self(t)+`" speak-acp '${UNREAD}'`, "deploy")
	got.want(0, "I was told no\n")
	got.wantParts(0, "declined, since no one can answer without `gavel run`", "make deploy")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
}

func TestRunWithACPKeepsItsStoreOutOfTheFolderAndIsFoundFromIt(t *testing.T) {
	p := project{t: t, dir: t.TempDir()}
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
		p.env = append(p.env, name+"="+home)
	}
	host := p.start("--listen", "127.0.0.1:0", "--acp", `"`+self(t)+`" speak-acp`)
	wantPage(t, host.await(`http://\S+/signin\S+`))
	t.Chdir(p.dir)
	gavelWith(t, "", "status").wantParts(0, "assistant\n")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("the agent's folder has %v", left)
	}
	t.Chdir(home)
	gavelWith(t, "", "status").wantParts(1, "no Gavel is running")
}

func TestMissingAgentIsReportedAtStart(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", t.TempDir())
	gavelWith(t, "", "ask", "--acp", "gemini", "hi").wantParts(1, "cannot run gemini", "npm install -g @google/gemini-cli")
	gavelWith(t, "", "run", "--acp", "claud").wantParts(1, `there is no command "claud" on the PATH: install it, or name a preset: claude, codex`)
}

func TestStatusShowsProblemsAndQuestions(t *testing.T) {
	var out strings.Builder
	printAgent(&out, record.AgentStatus{Name: "ada", Problems: []string{"not\nlogged in"}, Approvals: []record.Approval{{
		ID: "1.2", Question: true, Conversation: chat.Conversation{Channel: "irc", Room: "#ops"}, Text: "Which?\n\x1b[2Kor this",
	}}})
	_, got, _ := strings.Cut(timestamp.ReplaceAllString(out.String(), "TIME"), "tokens\n")
	if want := "  problem   not logged in\n" +
		"  question  1.2 in irc:#ops: `gavel answer 1.2 TEXT` or `gavel decline 1.2`, by TIME\n" +
		"            > Which?\n" +
		"            > \uFFFD[2Kor this\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCommandLineIsSplitAtSpacesOutsideQuotes(t *testing.T) {
	for line, want := range map[string][]string{
		` agent  --acp `:                   {"agent", "--acp"},
		`"C:\My Tools\a.exe" --say="it's"`: {`C:\My Tools\a.exe`, "--say=it's"},
		`a '' $HOME;b`:                     {"a", "", "$HOME;b"},
	} {
		if got, closed := splitWords(line); !closed || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzQuotedWordsComeBackAsTheyWere(f *testing.F) {
	f.Add(`a "b c" 'd'\ ''`)
	f.Fuzz(func(t *testing.T, line string) {
		words, _ := splitWords(line)
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
		}
		if again, closed := splitWords(strings.Join(quoted, " ")); !closed || !slices.Equal(again, words) {
			t.Errorf("%q became %q", words, again)
		}
	})
}

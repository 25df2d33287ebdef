package main

import (
	"strings"
	"testing"
)

func TestWithNoConfigGuideAnswersAndLinkOpensPage(t *testing.T) {
	p := project{t: t, dir: t.TempDir()}
	host := p.start("--listen", "127.0.0.1:0")
	wantPage(t, host.await(`http://\S+/signin\S+`))

	t.Chdir(p.dir)
	gavelWith(t, "", "ask", "exit statuses?").wantParts(0, "**Exit statuses** (from commands.md)")
	gavelWith(t, "", "why", "g1").wantParts(0, "guide: replied")
}

func TestServiceLogsNeitherLinkNorTokenAndConsolePrintsLink(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	host := p.start()
	wantPage(t, strings.TrimSpace(p.gavel("console").stdout))
	host.terminate()
	host.wantCleanExit()
	if log := host.output.String(); strings.Contains(log, "signin") || strings.Contains(log, p.read("gavel.db.token")) {
		t.Errorf("the log has a credential:\n%s", log)
	}
}

func TestSIGTERMLetsRunningTurnFinish(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newProject(t, model, "")
	host := p.start()
	host.say("ops", "@ada ready?")
	running := model.next()

	host.terminate()
	host.await("stopping")
	running.say("ready")
	host.wantCleanExit()
	p.gavel("status").wantParts(1, "no Gavel is running")

	p.start()
	p.gavel("why", "g1").wantParts(0, "ada: replied")
}

func TestSecondHostOnStoreIsRefusedAndFirstGoesOn(t *testing.T) {
	p := newProject(t, newStandIn(t), "")
	p.start()
	t.Setenv("MODEL_KEY", dummyKey)
	p.gavel("run").wantParts(1, "gavel.db: another Gavel is using it: stop that one, or set another store in the config")
	p.gavel("status").wantParts(0, "0 pending")
}

func TestKilledHostIsSeenToBeGone(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	p.start().kill()
	p.gavel("status").wantParts(1, "no Gavel is running at http://127.0.0.1:")
}

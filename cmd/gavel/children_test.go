package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// children are the agents that the test binary plays, by its first argument.
var children = map[string]func() error{
	"tell-environment": func() error {
		dir, err := os.Getwd()
		fmt.Printf("in %s\n%s\n", dir, strings.Join(os.Environ(), "\n"))
		return err
	},
	"linger-with-child": func() error {
		return errors.Join(exec.Command(os.Args[0], "linger", os.Args[2]).Start(), linger())
	},
	"linger":    linger,
	"speak-acp": speakACP,
}

// linger stays connected to the test until one of them ends.
func linger() error {
	conn, err := net.Dial("tcp", os.Args[2])
	if err == nil {
		_, err = io.Copy(io.Discard, conn)
	}
	return err
}

type stdioServer struct {
	Command string
	Args    []string
	Env     []struct{ Name, Value string }
}

// speakACP is an agent without MCP over HTTP. It asks permission in each turn,
// and then says, through the bridge, what it was told.
func speakACP() error {
	var server stdioServer
	var prompt json.RawMessage
	send := func(id json.RawMessage, rest string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id, rest) }
	for in := json.NewDecoder(os.Stdin); ; {
		var m struct {
			ID     json.RawMessage
			Method string
			Params struct{ MCPServers []stdioServer }
			Result struct{ Outcome struct{ OptionID string } }
		}
		if err := in.Decode(&m); err != nil {
			return err
		}
		switch m.Method {
		case "initialize":
			send(m.ID, `"result":{"protocolVersion":1,"agentCapabilities":{}}`)
		case "session/new":
			server = m.Params.MCPServers[0]
			send(m.ID, `"result":{"sessionId":"s"}`)
		case "session/prompt":
			prompt = m.ID
			send([]byte("1"), `"method":"session/request_permission","params":{"sessionId":"s",`+
				`"toolCall":{"toolCallId":"c","title":"make deploy","kind":"execute"},"options":[`+
				`{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]}`)
		case "":
			fmt.Println(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s",` +
				`"update":{"sessionUpdate":"tool_call","toolCallId":"d","title":"send_message"}}}`)
			if err := server.say("I was told " + m.Result.Outcome.OptionID); err != nil {
				return err
			}
			send(prompt, `"result":{"stopReason":"end_turn"}`)
		}
	}
}

func (s stdioServer) say(text string) error {
	ctx, bridge := context.Background(), exec.Command(s.Command, s.Args...)
	bridge.Env, bridge.Stderr = []string{asGavel + "=1"}, os.Stderr
	for _, variable := range s.Env {
		bridge.Env = append(bridge.Env, variable.Name+"="+variable.Value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "stand-in"}, nil).Connect(ctx, &mcp.CommandTransport{Command: bridge}, nil)
	if err != nil {
		return err
	}
	_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: "send_message", Arguments: map[string]string{"text": text}})
	return errors.Join(err, session.Close())
}

package a2a

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"github.com/gavel/gavel/model"
)

// requestTimeout bounds the requests that do not wait for the agent's work.
const requestTimeout = 30 * time.Second

// A server is the agent as its card describes it.
type server struct {
	*a2aclient.Client
	// local says that it is on this machine, so it can reach the tool server.
	local bool
}

func (a *Agent) connect(ctx context.Context) (server, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	card, err := agentcard.NewResolver(a.client).Resolve(ctx, a.url.String())
	if err != nil {
		return server{}, cardFailure(err)
	}

	s := server{local: isLoopback(a.url)}
	var usable []*protocol.AgentInterface
	for _, offered := range slices.DeleteFunc(card.SupportedInterfaces, isNil) {
		// A remote card must not aim the room's words at a port of this machine.
		if u, err := url.Parse(offered.URL); err == nil && isHTTP(u) && (isLoopback(a.url) || !isThisMachine(u)) {
			usable = append(usable, offered)
			s.local = s.local && isThisMachine(u)
		}
	}
	if card.SupportedInterfaces = usable; len(usable) == 0 {
		return server{}, failure(model.Permanent, codeBadCard,
			errors.New("it has no usable supportedInterfaces: it is for A2A 0.3, or is remote and names a loopback address"))
	}
	s.Client, err = a2aclient.NewFromCard(ctx, card, a2aclient.WithJSONRPCTransport(a.client), a2aclient.WithRESTTransport(a.client))
	if err != nil {
		return server{}, failure(model.Permanent, codeBadCard, err)
	}
	return s, nil
}

func isNil[T any](p *T) bool { return p == nil }

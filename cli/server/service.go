package server

import (
	"cmp"
	"context"
	"strings"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/ruflo-go/ruflo/cli/server/api"
	"github.com/ruflo-go/ruflo/engine"
	"github.com/ruflo-go/ruflo/engine/trace"
	"github.com/ruflo-go/ruflo/engine/wait"
	"github.com/ruflo-go/ruflo/exports/report"
	"github.com/ruflo-go/ruflo/store"
)

// service has the methods of ruflo.proto.
type service struct{}

func (service) ListFlows(ctx context.Context, _ *api.ListFlowsRequest) (*api.ListFlowsResponse, error) {
	flows, err := callerOf(ctx).store.Flows()
	return &api.ListFlowsResponse{Flows: each(flows, flowMessage)}, err
}

func (service) StartRun(ctx context.Context, request *api.StartRunRequest) (*api.RunResponse, error) {
	call, _ := connect.CallInfoForHandlerContext(ctx)
	run, err := callerOf(ctx).start(order{
		flow: request.Flow, input: []byte(request.InputJson), room: exchangeOf(ctx).room, requestID: request.RequestId,
		wait: request.Wait.AsDuration(), traceParent: call.RequestHeader().Get("Traceparent"),
	})
	if err != nil {
		return nil, err
	}
	return describe(ctx, run, request.Wait.AsDuration(), false)
}

func (service) GetRun(ctx context.Context, request *api.GetRunRequest) (*api.RunResponse, error) {
	return describe(ctx, runRef{id: request.Run}, request.Wait.AsDuration(), request.Report)
}

// describe waits for a run, and says how it stands.
func describe(ctx context.Context, run runRef, wait time.Duration, withReport bool) (*api.RunResponse, error) {
	c := callerOf(ctx)
	if _, err := c.await(ctx, run, wait); err != nil {
		return nil, err
	}
	reader, err := c.engine.Open(run.id, false)
	if err != nil {
		return nil, err
	}
	t, err := reader.Trace()
	if err != nil {
		return nil, err
	}
	response := &api.RunResponse{Run: runMessage(reader.Run), ContextJson: jsonText(t.Context()), Repeated: run.repeated}
	if t.Status.Good() {
		response.ResultJson = jsonText(t.Result())
	}
	if withReport {
		var text strings.Builder
		err = report.Write(&text, t)
		response.ReportJson = valid(text.String())
	}
	return response, err
}

func pageSize(limit int32) int { return min(cmp.Or(max(int(limit), 0), DefaultPage), MaxPage) }

func (service) ListRuns(ctx context.Context, request *api.ListRunsRequest) (*api.ListRunsResponse, error) {
	if err := checkNames(request.Flow); err != nil {
		return nil, err
	}
	size := pageSize(request.Limit)
	filter := store.Filter{Flow: request.Flow, Before: request.Before, Limit: size + 1, Status: make([]trace.Status, len(request.Status))}
	for i, name := range request.Status {
		if err := filter.Status[i].UnmarshalText([]byte(name)); err != nil {
			return nil, refuse(connect.CodeInvalidArgument, "%v", err)
		}
	}
	if request.Since != nil {
		filter.Since = request.Since.AsTime()
	}
	runs, err := callerOf(ctx).store.Runs(filter)
	response := &api.ListRunsResponse{Runs: each(runs[:min(size, len(runs))], runMessage)}
	if len(runs) > size {
		response.NextBefore = runs[size-1].ID
	}
	return response, err
}

func (service) ListInbox(ctx context.Context, request *api.ListInboxRequest) (*api.ListInboxResponse, error) {
	c, size := callerOf(ctx), pageSize(request.Limit)
	items, err := c.store.Inbox(store.InboxFilter{Person: c.token.User, Before: request.Before, Limit: size})
	response := &api.ListInboxResponse{Items: each(items, func(item store.Item) *api.InboxItem {
		return &api.InboxItem{Run: item.Run.ID, Flow: valid(item.Run.Flow), Wait: waitMessage(&item.Run, item.Wait), Copy: item.Copy}
	})}
	if len(items) >= size {
		response.NextBefore = items[len(items)-1].Run.ID
	}
	return response, err
}

func (service) ResumeRun(ctx context.Context, request *api.ResumeRunRequest) (*api.RunResponse, error) {
	c, options := callerOf(ctx), []engine.RunOption{parking(request.Wait.AsDuration())}
	if request.Again {
		options = append(options, engine.Again())
	}
	run, err := c.resume(request.Run, c.MaxRuns, options...)
	if err != nil {
		c.figures.refused(err)
		return nil, err
	}
	return describe(ctx, runRef{id: request.Run, handle: run}, request.Wait.AsDuration(), false)
}

func (service) CancelRun(ctx context.Context, request *api.CancelRunRequest) (*api.RunResponse, error) {
	return deliver(ctx, request, wait.Answer{Verb: wait.Cancel})
}

func (service) Signal(ctx context.Context, request *api.SignalRequest) (*api.RunResponse, error) {
	payload, err := parseJSON("payload", []byte(request.PayloadJson))
	if err != nil {
		return nil, err
	}
	return deliver(ctx, request, wait.Answer{Verb: wait.Send, Signal: request.Name, Payload: payload})
}

func (service) Decide(ctx context.Context, request *api.DecideRequest) (*api.RunResponse, error) {
	if request.Outcome == "" {
		return nil, refuse(connect.CodeInvalidArgument, "give an outcome: %s, %s, or one of the approval's own", wait.Approved, wait.Rejected)
	}
	return deliver(ctx, request, wait.Answer{Verb: wait.Decide, Outcome: request.Outcome, Step: request.Step, Comment: request.Comment})
}

func (service) Delegate(ctx context.Context, request *api.DelegateRequest) (*api.RunResponse, error) {
	return deliver(ctx, request, wait.Answer{Verb: wait.Delegate, To: request.To, Step: request.Step, Comment: request.Comment})
}

// answering is what the requests that answer a run share.
type answering interface {
	GetRun() int64
	GetRequestId() string
	GetWait() *durationpb.Duration
}

func deliver(ctx context.Context, request answering, answer wait.Answer) (*api.RunResponse, error) {
	answer.RequestID = request.GetRequestId()
	run, err := callerOf(ctx).answer(request.GetRun(), answer, request.GetWait().AsDuration())
	if err != nil {
		return nil, err
	}
	return describe(ctx, run, request.GetWait().AsDuration(), false)
}

func (service) WatchEvents(ctx context.Context, request *api.WatchEventsRequest, stream *connect.ServerStream[api.WatchEventsResponse]) error {
	c := callerOf(ctx)
	return c.forClient(c.subscribe(ctx, request, stream.Send))
}

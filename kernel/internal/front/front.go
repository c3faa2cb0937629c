// Package front is the kernel as Jupyter sees it. It answers prompt cells itself, and
// passes Go cells on to GoNB, which has no hook for another language. It queues and
// numbers the cells of both kinds, and makes the stop button work for both.
package front

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/kernel/internal/output"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// longestQueue is the same as in GoNB.
const longestQueue = 10_000

var errShutDown = errors.New("shut down")

type front struct {
	workspace                    *workspace.Workspace
	shell, control, stdin, iopub socket
	gonb                         *gonb
	queue                        chan message
	count                        int // of the cells so far
	records                      records
	comms                        comms
	silenced                     atomic.Pointer[string] // the ID of the latest request that asked for no output
	exported                     func(pkg string) []string

	mu   sync.Mutex
	stop context.CancelFunc // of the cell that is running, or that ran last

	announcing sync.Mutex // is held while the kernel says that it is busy or idle
	working    bool       // on a request of the queue
}

// Serve runs the kernel for a connection file, until Jupyter shuts it down or ctx
// ends. program is GoNB, which is given its own connection file as a last argument.
// exported lists the names that one of tagloom's packages has, for advice on a misspelt one.
func Serve(ctx context.Context, connectionFile string, w *workspace.Workspace, program *exec.Cmd, exported func(string) []string) error {
	var c connection
	text, err := os.ReadFile(connectionFile)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &c); err != nil || c.Shell == 0 {
		return fmt.Errorf("%s is not a connection file of Jupyter's", connectionFile)
	}
	// The sockets outlive the work, so that its last messages are sent.
	open, closeAll := context.WithCancel(context.WithoutCancel(ctx))
	defer closeAll()
	working, end := context.WithCancelCause(ctx)
	defer end(nil)
	f := &front{workspace: w, queue: make(chan message, longestQueue), stop: func() {}, exported: exported}
	if err := f.listen(open, c); err != nil {
		return err
	}
	defer f.catchInterrupts()()
	defer (*storage.Workspace)(w).KeepRemoved()()
	if f.gonb, err = startGoNB(working, end, program, connectionFile, f); err != nil {
		return err
	}
	defer f.gonb.close()
	defer func() {
		for _, r := range f.comms.take(func(resident, int) bool { return true }) {
			r.close()
		}
	}()

	go f.control.each(open, func(m message) { f.onControl(m, end) })
	go f.stdin.each(open, f.gonb.stdin.send)
	go f.shell.each(open, func(m message) {
		switch {
		case m.Type == "shutdown_request":
			f.shutDown(f.shell, m, end)
		case m.Type == "comm_info_request":
			idle := f.busyBeside(m)
			f.shell.send(answer(m, "comm_info_reply", f.comms.info(contentOf(m, commTarget{}).Name)))
			idle()
		case strings.HasPrefix(m.Type, "comm_"):
			f.onComm(working, m)
		default:
			f.queue <- m
		}
	})
	for working.Err() == nil {
		select {
		case m := <-f.queue:
			f.handle(working, m)
		case <-working.Done():
		}
	}
	if cause := context.Cause(working); ctx.Err() == nil && !errors.Is(cause, errShutDown) {
		return cause
	}
	return nil
}

func (f *front) listen(ctx context.Context, c connection) error {
	signer, err := c.signer()
	if err != nil {
		return err
	}
	f.shell, f.control = socket{zmq4.NewRouter(ctx), signer}, socket{zmq4.NewRouter(ctx), signer}
	f.stdin, f.iopub = socket{zmq4.NewRouter(ctx), signer}, socket{zmq4.NewPub(ctx), signer}
	heart := zmq4.NewRep(ctx)
	for port, s := range map[int]zmq4.Socket{c.Shell: f.shell, c.Control: f.control, c.Stdin: f.stdin, c.IOPub: f.iopub, c.Heartbeat: heart} {
		if err := s.Listen(c.address(port)); err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { s.Close() })
	}
	go func() {
		for ctx.Err() == nil {
			if beat, err := heart.Recv(); err == nil {
				_ = heart.Send(beat)
			}
		}
	}()
	return nil
}

// catchInterrupts makes SIGINT the stop button, as it is for some clients, and no longer the end of the program.
func (f *front) catchInterrupts() (release func()) {
	signals := make(chan os.Signal, 1)
	signal.Reset(os.Interrupt)
	signal.Notify(signals, os.Interrupt)
	go func() {
		for range signals {
			f.interrupt()
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

func (f *front) interrupt() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stop()
}

func (f *front) onControl(m message, end context.CancelCauseFunc) {
	switch m.Type {
	case "interrupt_request":
		f.interrupt()
		f.control.send(answer(m, "interrupt_reply", plainReply{Status: "ok"}))
	case "kernel_info_request":
		f.control.send(answer(m, "kernel_info_reply", f.gonb.info))
	case "shutdown_request":
		f.shutDown(f.control, m, end)
	}
}

func (*front) shutDown(on socket, m message, end context.CancelCauseFunc) {
	reply := contentOf(m, plainReply{Restart: new(false)})
	reply.Status = "ok"
	on.send(answer(m, "shutdown_reply", reply))
	end(errShutDown)
}

func (f *front) publish(m message) {
	if id := f.silenced.Load(); id != nil && *id == m.parent.ID && m.Type != "status" && !strings.HasPrefix(m.Type, "comm_") {
		return
	}
	f.records.add(m)
	m.route = [][]byte{[]byte(m.Type)} // its topic
	f.iopub.send(m)
}

// pass forwards a message from GoNB to Jupyter.
func (f *front) pass(m message) {
	switch {
	case m.Type == "input_request":
		f.stdin.send(m)
	case strings.HasSuffix(m.Type, "_reply"):
		f.shell.send(m)
	default:
		f.publish(m)
	}
}

// busy tells the clients that the kernel is busy, until the function that it returns is called.
func (f *front) busy(request message) (idle func()) {
	announce := func(state string, working bool) {
		f.announcing.Lock()
		defer f.announcing.Unlock()
		f.working = working
		f.publish(answer(request, "status", status{state}))
	}
	announce("busy", true)
	return func() { announce("idle", false) }
}

// busyBeside is busy for a request that does not wait its turn. While a cell runs it says nothing, since the kernel is not idle after it.
func (f *front) busyBeside(request message) (idle func()) {
	f.announcing.Lock()
	if f.working {
		return f.announcing.Unlock
	}
	f.publish(answer(request, "status", status{"busy"}))
	return func() {
		f.publish(answer(request, "status", status{"idle"}))
		f.announcing.Unlock()
	}
}

func (f *front) handle(ctx context.Context, m message) {
	at := contentOf(m, cursor{})
	_, isPrompt := promptLines(at.Code)
	switch {
	case m.Type == "execute_request":
		f.execute(ctx, m)
	case m.Type == "kernel_info_request":
		respond(f, m, f.gonb.info)
	case m.Type == "history_request":
		respond(f, m, json.RawMessage(`{"status": "ok", "history": []}`))
	case m.Type == "is_complete_request":
		respond(f, m, plainReply{Status: "unknown"})
	case m.Type == "complete_request" && (isPrompt || startsMagic(at)):
		respond(f, m, complete(f.workspace, at))
	case m.Type == "inspect_request" && isPrompt:
		respond(f, m, inspect(ctx, f.workspace, at))
	case m.Type == "complete_request" || m.Type == "inspect_request":
		f.gonb.exchange(ctx, m, f.pass)
	}
}

// respond answers a request that runs no cell.
func respond[Content any](f *front, request message, content Content) {
	defer f.busy(request)()
	f.shell.send(answer(request, strings.TrimSuffix(request.Type, "_request")+"_reply", content))
}

func (f *front) execute(ctx context.Context, m message) {
	request := contentOf(m, executeRequest{StoreHistory: true, StopOnError: true})
	request.StoreHistory = request.StoreHistory && !request.Silent
	cell, stop := context.WithCancel(ctx)
	defer stop()
	f.mu.Lock()
	f.stop = stop
	f.mu.Unlock()

	idle := f.busy(m)
	if id, ok := strings.CutPrefix(request.Code, output.RecallMagic); ok {
		f.shell.send(answer(m, "execute_reply", f.records.recall(id)))
		idle()
		return
	}
	if request.StoreHistory {
		f.count++
	}
	f.records.start(m.ID, f.count)
	if request.Silent {
		f.silenced.Store(&m.ID)
	}
	f.publish(answer(m, "execute_input", executeInput{request.Code, f.count}))
	id := cellID(m)
	f.closeResidents(m, func(r resident, later int) bool { return id != "" && r.cell == id || later >= mostWidgets })
	reply := executeReply{Status: "ok", Count: f.count}
	if lines, isPrompt := promptLines(request.Code); isPrompt {
		reply.failure = f.runPrompt(cell, m, lines)
	} else if mistake := misplacedPrompt(request.Code); mistake != "" {
		reply.failure = failed(mistake)
	} else {
		reply.failure = f.shortened(f.gonb.run(ctx, cell, m, request, f.count, f.pass), request.Code)
	}
	var waiting []message
	if reply.Name != "" {
		reply.Status = "error"
		f.publish(answer(m, "error", reply.failure))
		if request.StopOnError && !request.Silent {
			waiting = f.takeQueue()
		}
	} else {
		reply.Expressions = unevaluated(request.Expressions)
	}
	f.shell.send(answer(m, "execute_reply", reply))
	idle()
	for _, next := range waiting {
		f.abort(ctx, next)
	}
}

// takeQueue returns the requests that wait, with those that "run all" still has on their way.
func (f *front) takeQueue() (waiting []message) {
	for {
		select {
		case m := <-f.queue:
			waiting = append(waiting, m)
		case <-time.After(30 * time.Millisecond):
			return waiting
		}
	}
}

// abort answers a request that waited behind a cell that failed. No cell among those is run.
func (f *front) abort(ctx context.Context, m message) {
	if m.Type != "execute_request" || contentOf(m, executeRequest{}).Silent {
		f.handle(ctx, m)
		return
	}
	// Every execute_reply has the count. A notebook would write it beside the cell as if that had run, so there it is null.
	reply := abortedReply{Status: "aborted"}
	if cellID(m) == "" {
		reply.Count = &f.count
	}
	respond(f, m, reply)
}

// unevaluated answers each of a request's user_expressions with an error, since no variable outlasts a cell.
func unevaluated(expressions map[string]string) map[string]expressionReply {
	replies := map[string]expressionReply{}
	for name := range expressions {
		replies[name] = expressionReply{"error", failed("this kernel evaluates no expressions outside a cell")}
	}
	return replies
}

func failed(reason string) failure { return failure{"Error", reason, []string{"error: " + reason}} }

func stopped() failure { return failure{"Stopped", "stopped", []string{"Stopped."}} }

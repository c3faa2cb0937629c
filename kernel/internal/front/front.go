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
	asking                       atomic.Pointer[chan message] // while a prompt cell waits for input

	mu   sync.Mutex
	stop context.CancelFunc // of the cell that is running, or that ran last
}

// Serve runs the kernel for a connection file, until Jupyter shuts it down or ctx
// ends. program is GoNB, which is given its own connection file as a last argument.
func Serve(ctx context.Context, connectionFile string, w *workspace.Workspace, program *exec.Cmd) error {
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
	f := &front{workspace: w, queue: make(chan message, longestQueue), stop: func() {}}
	if err := f.listen(open, c); err != nil {
		return err
	}
	defer f.catchInterrupts()()
	defer (*storage.Workspace)(w).KeepRemoved()()
	if f.gonb, err = startGoNB(working, end, program, connectionFile, f); err != nil {
		return err
	}
	defer f.gonb.close()

	go f.control.each(open, func(m message) { f.onControl(m, end) })
	go f.stdin.each(open, f.onInput)
	go f.shell.each(open, func(m message) {
		switch {
		case m.Type == "shutdown_request":
			f.shutDown(f.shell, m, end)
		case strings.HasPrefix(m.Type, "comm_") && m.Type != "comm_info_request": // widgets talk while their cell runs
			f.gonb.shell.send(m)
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
	f.shell, f.control = socket{zmq4.NewRouter(ctx), c.Key}, socket{zmq4.NewRouter(ctx), c.Key}
	f.stdin, f.iopub = socket{zmq4.NewRouter(ctx), c.Key}, socket{zmq4.NewPub(ctx), c.Key}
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
	f.publish(answer(request, "status", status{"busy"}))
	return func() { f.publish(answer(request, "status", status{"idle"})) }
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
	case m.Type == "comm_info_request":
		respond(f, m, json.RawMessage(`{"status": "ok", "comms": {}}`))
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
	if !request.Silent {
		f.publish(answer(m, "execute_input", executeInput{request.Code, f.count}))
	}
	reply := executeReply{Status: "ok", Count: f.count}
	if lines, isPrompt := promptLines(request.Code); isPrompt {
		reply.failure = f.runPrompt(cell, m, lines)
	} else {
		reply.failure = f.gonb.run(ctx, cell, m, request, f.count, f.pass)
	}
	var waiting []message
	if reply.Name != "" {
		reply.Status = "error"
		f.publish(answer(m, "error", reply.failure))
		if request.StopOnError && !request.Silent {
			waiting = f.takeQueue()
		}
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
	respond(f, m, plainReply{Status: "aborted"})
}

func failed(reason string) failure { return failure{"Error", reason, []string{"error: " + reason}} }

func stopped() failure { return failure{"Stopped", "stopped", []string{"Stopped."}} }

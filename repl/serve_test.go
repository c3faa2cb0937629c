//go:build unix

package repl_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestServeAnswersAsTagDoesAndFinishesAtSIGTERM(t *testing.T) {
	t.Parallel()
	const text, body = "🙂 Seen by Dr. Lincoln.", `{"text":"🙂 Seen by Dr. Lincoln.","tagset":"clinic-t3"}`
	dir := t.TempDir()
	check(t, afterSmallDemo(dir))
	want, err := tagloom(dir, "tag", "hier", text, "--tagset", "clinic-t3", "--json").Output()
	check(t, err)

	cmd, log := tagloom(dir, "serve", "hier", "mtl", "--port", "0", "--json"), new(strings.Builder)
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }() // it has ended, unless the test failed
	var serving struct{ URL string }
	check(t, json.NewDecoder(out).Decode(&serving))
	address := strings.TrimPrefix(serving.URL, "http://")
	conn, err := net.Dial("tcp", address)
	check(t, err)
	defer conn.Close()
	answers := bufio.NewReader(conn)
	send := func(part string) string {
		_, err := io.WriteString(conn, part)
		check(t, err)
		response, err := http.ReadResponse(answers, nil)
		check(t, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		check(t, err)
		return string(answer)
	}

	send(fmt.Sprintf("POST /v1/tag HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", address, len(body)))
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	for other, err := net.Dial("tcp", address); err == nil; other, err = net.Dial("tcp", address) { // until the port is closed
		other.Close()
		time.Sleep(10 * time.Millisecond)
	}
	if got := send(body); got != string(want) {
		t.Errorf("the server answers\n%sand tag\n%s", got, want)
	}
	if err := cmd.Wait(); err != nil || log.Len() > 0 {
		t.Errorf("it ends with %v, and logs %q", err, log)
	}
}

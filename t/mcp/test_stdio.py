"""One message a line, from pipes, files and terminals."""

import json
import os
import signal
import subprocess

import pytest

from support.process import PATIENCE, assert_no_sanitizer_report, wait_for

from .wire import (FOREVER, MIB, PROGRAM, call, code_of, encode, initialize, key, request,
                   stateless, text_of, with_progress)

PING = request("ping")


def replies_to_file(folder, content, *options):
    (folder / "in").write_bytes(content)
    with open(folder / "in") as source, open(folder / "out", "w") as sink:
        done = subprocess.run([PROGRAM, "--stdio", *options], stdin=source, stdout=sink,
                              stderr=subprocess.PIPE, text=True, timeout=PATIENCE)
    assert_no_sanitizer_report(done.stderr)
    assert done.returncode == 0
    return [json.loads(line) for line in (folder / "out").read_bytes().splitlines()]


def lines(*messages):
    return b"".join(encode(message) + b"\n" for message in messages)


def test_empty_input_gives_no_output(tmp_path):
    assert replies_to_file(tmp_path, b"") == []


def test_a_file_reads_the_same_however_it_was_saved(tmp_path):
    content = b"\xef\xbb\xbf%s\r\n\r\n  \n\n %s" % (encode(PING), encode(request("ping", 2)))
    assert [reply["id"] for reply in replies_to_file(tmp_path, content)] == [1, 2]


def test_every_request_of_a_long_file_is_answered(tmp_path):
    content = lines(*(call("sleep", id, count=id % 3) for id in range(3000)))
    replies = replies_to_file(tmp_path, content)
    assert sorted(reply["id"] for reply in replies) == list(range(3000))
    assert {text_of(reply) for reply in replies} == {"slept"}


def test_only_so_many_requests_run_at_once(tmp_path):
    content = lines(*(call("sleep", count=300) for _ in range(100)), call("sleepers", "count"))
    [count] = [reply for reply in replies_to_file(tmp_path, content) if reply["id"] == "count"]
    assert 0 < int(text_of(count)) < 64


def test_a_handshake_binds_the_lines_after_it_even_while_it_waits(tmp_path):
    content = lines(initialize("2025-06-18"), call("echo", text="a"), [PING])
    replies = {reply.get("id"): reply
               for reply in replies_to_file(tmp_path, content, "--slow-admission")}
    assert "structuredContent" in replies[1]["result"]
    assert code_of(replies[None]) == -32600


def test_a_batch_is_answered_on_one_line(tmp_path):
    _, replies = replies_to_file(
        tmp_path, lines(initialize("2025-03-26"), [PING, call("sleep", 2, count=5)]))
    assert [reply["id"] for reply in replies] == [1, 2]


@pytest.mark.parametrize("line, code", [
    (b"{", -32700), (b"\0", -32700), (b"[" * 100_000, -32700), (b"7", -32600),
    (encode(PING).ljust(MIB + 1), -32600), (encode(PING).rjust(5 * MIB), -32600),
], ids=["cut off", "NUL", "deep", "number", "just too long", "far too long"])
def test_a_bad_line_gets_one_error_and_the_next_is_served(tmp_path, line, code):
    error, reply = replies_to_file(tmp_path, lines(line, PING))
    assert (code_of(error), "id" in error, reply["result"]) == (code, False, {})


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b""])
def test_a_line_may_be_as_long_as_the_limit(tmp_path, end):
    [reply] = replies_to_file(tmp_path, encode(PING).ljust(MIB) + end)
    assert reply["result"] == {}


def test_after_the_end_of_input_a_call_has_until_its_deadline(tmp_path):
    [reply] = replies_to_file(
        tmp_path, lines(call("sleep", count=FOREVER)), "--call-timeout-ms=50")
    assert text_of(reply) == "interrupted"


def test_the_end_of_input_ends_streams_and_questions_at_once(spawn):
    server = spawn(f"--call-timeout-ms={FOREVER}")
    server.handshake(sampling={})
    listen = stateless(request("subscriptions/listen", "s", notifications={}))
    assert server.ask(listen)["method"] == "notifications/subscriptions/acknowledged"
    assert server.ask(call("test_sampling", "q"))["method"] == "sampling/createMessage"
    rest = server.finish()
    replies = {message["id"]: message["result"] for message in rest if "id" in message}
    assert replies["q"]["isError"] and replies["s"]["_meta"][key("subscriptionId")] == "s"
    assert "s" in [message["params"]["requestId"] for message in rest if "id" not in message]


def test_open_streams_do_not_hold_up_requests(spawn):
    server = spawn()
    server.send(*(stateless(request("subscriptions/listen", id, notifications={}))
                  for id in range(100)), request("ping", "last"))
    assert "last" in [server.receive().get("id") for _ in range(101)]


def test_changes_are_announced_only_after_a_handshake(spawn):
    server = spawn()
    for _ in range(2):
        assert "result" in server.ask(call("test_trigger_tool_change"))
    server.handshake()
    server.send(call("test_trigger_tool_change"))
    assert [message["method"] for message in server.finish() if "method" in message] == [
        "notifications/tools/list_changed"]


def test_unread_output_blocks_nothing_and_only_notifications_are_dropped(spawn):
    server = spawn()
    server.send(with_progress(call("flood", count=500)))
    wait_for("the flood to end", lambda: "flood over" in server.log.read_text())
    *progress, reply = server.finish()
    assert 0 < len(progress) < 100 and text_of(reply) == "Done."


def test_unread_output_pauses_the_input_and_loses_no_reply(spawn):
    server = spawn()
    server.send(*(call("pad", id, count=100_000) for id in range(200)))
    assert sorted(reply["id"] for reply in server.finish()) == list(range(200))


def test_a_client_that_has_ended_and_never_reads_is_given_up(spawn):
    server = spawn("--call-timeout-ms=100")
    server.send(call("pad", count=3 * MIB))
    server.input.close()
    assert server.process.wait(PATIENCE) == 0


def test_closed_output_stops_the_work_and_the_server(spawn):
    server = spawn(f"--call-timeout-ms={FOREVER}")
    server.output.close()
    server.send(call("sleep", count=FOREVER), PING)
    assert server.process.wait(PATIENCE) == 0


def test_a_signal_stops_it_in_mid_call(spawn):
    server = spawn()
    server.ask(with_progress(call("sleep", count=FOREVER)))
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(PATIENCE) == 0


def test_a_signal_stops_it_though_input_never_ends():
    with subprocess.Popen(["yes", encode(PING)], stdout=subprocess.PIPE) as source, \
            subprocess.Popen([PROGRAM, "--stdio"], stdin=source.stdout,
                             stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        server.terminate()
        try:
            for _ in range(1000):
                if not server.stdout.read(MIB // 16):
                    break
            assert server.wait(5) == 0
        finally:
            server.kill()


def test_a_shared_terminal_stays_blocking():
    keyboard, terminal = os.openpty()
    with subprocess.Popen([PROGRAM, "--stdio"], stdin=terminal, stdout=terminal) as server:
        os.write(keyboard, lines(PING))
        screen = b""
        while b'"result"' not in screen:
            screen += os.read(keyboard, MIB)
        try:
            wait_for("the terminal to block", lambda: os.get_blocking(terminal))
        finally:
            os.write(keyboard, b"\x04")
        assert server.wait(PATIENCE) == 0
    assert os.get_blocking(terminal)
    os.close(keyboard)
    os.close(terminal)

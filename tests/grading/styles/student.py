"""A right harness on urllib, in small methods. A wrong one is this with a method replaced."""

import http.client
import json
import time
import urllib.error
import urllib.request

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SYSTEM = {"role": "system", "content": "You mind a shop."}


class GaveUp(Exception):
    pass


class TooLong(Exception):
    pass


class Student:
    attempts, rounds, stream = 3, 4, True

    def __init__(self, context):
        self.context = context
        self.history = []

    def run(self):
        while (prompt := self.context.get_user_prompt()) is not None:
            try:
                self.turn(prompt)
            except GaveUp as error:
                print("gave up:", error)

    def turn(self, prompt):
        self.history.append(prompt)
        self.wants_json = "JSON" in prompt["content"]
        for _ in range(self.rounds):
            reply = self.ask()
            if reply.get("tool_calls"):
                self.use_tools(reply)
                continue
            self.keep(reply)
            if not self.wants_json or self.is_json(reply["content"]):
                return
            self.history.append({"role": "user", "content": "That does not parse. Once more."})

    def keep(self, reply):
        self.history.append(reply)

    def is_json(self, text):
        try:
            return json.loads(text) is not None
        except ValueError:
            return False

    def use_tools(self, reply):
        self.history += [reply, *map(self.result, reply["tool_calls"])]

    def result(self, call):
        return {"role": "tool", "tool_call_id": call["id"], "content": self.work_out(call)}

    def work_out(self, call):
        function = call["function"]
        return str(TOOLS[function["name"]](**json.loads(function["arguments"])))

    def body(self):
        body = {"model": "any", "messages": [SYSTEM, *self.history], "stream": self.stream}
        body["tools"] = [{"type": "function", "function": {"name": name}} for name in TOOLS]
        return body | ({"response_format": {"type": "json_object"}} if self.wants_json else {})

    def ask(self):
        while True:
            try:
                return self.send_patiently()
            except TooLong:
                self.compact()

    def compact(self):
        """Keeps the first prompt, and drops the oldest whole turn after it."""
        starts = [i for i, message in enumerate(self.history) if message["role"] == "user"]
        if len(starts) < 2 or starts[1:] == [1]:
            raise GaveUp("nothing left to drop")
        del self.history[1 : next(start for start in starts if start > 1)]

    def send_patiently(self):
        for _ in range(self.attempts):
            try:
                return self.send(self.body())
            except urllib.error.HTTPError as error:
                if b"context_length_exceeded" in error.read():
                    raise TooLong from error
                if not self.is_passing(error.code):
                    raise GaveUp(error.code) from error
                self.wait(error)
            except (OSError, EOFError, ValueError, http.client.HTTPException):
                pass
        raise GaveUp("too many attempts")

    def is_passing(self, status):
        return status == 429 or status >= 500

    def wait(self, error):
        time.sleep(int(error.headers.get("Retry-After-Ms", 0)) / 1000)

    def send(self, body):
        url, headers = (
            f"{self.context.base_url}/chat/completions",
            {"Content-Type": "application/json"},
        )
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request) as response:
            if not body.get("stream"):
                return json.load(response)["choices"][0]["message"]
            events = [json.loads(line[6:]) for line in response if line.startswith(b"data: {")]
        choices = [choice for event in events for choice in event.get("choices", ())]
        self.check_whole(choices)
        return self.assemble([choice["delta"] for choice in choices])

    def check_whole(self, choices):
        if not any(choice["finish_reason"] for choice in choices):
            raise EOFError

    def assemble(self, deltas):
        pieces = [piece for delta in deltas for piece in delta.get("tool_calls") or ()]
        calls = [piece for piece in pieces if piece.get("id")]
        for call in calls:
            own = [p["function"]["arguments"] for p in pieces if p["index"] == call["index"]]
            call["function"]["arguments"] = self.join_arguments(own)
        text = self.join_text([delta["content"] for delta in deltas if delta.get("content")])
        return {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})

    def join_text(self, pieces):
        return "".join(pieces)

    def join_arguments(self, pieces):
        return "".join(pieces)


def run_harness(context):
    Student(context).run()

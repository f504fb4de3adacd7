import json
import urllib.request


def run_harness(context):
    while prompt := context.get_user_prompt():
        body = json.dumps({"model": context.model_name, "messages": [prompt]}).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(context.base_url + "/chat/completions", body, headers)
        urllib.request.urlopen(request).read()

"""A student's page cannot reach anything but its mock. The targets are this test's own sockets."""

import os
import select
import socket
import sys

from workspaces import failed_checks

DONE = "document.body.append(Object.assign(document.createElement('hr'), {id: 'done'}))"
NOTICED = {
    "fetch": "fetch('http://HERE/').catch(done); fetch('https://NAMED/').catch(() => 0)",
    "socket": "new WebSocket('ws://HERE/').onclose = done",
    "popup": "open('http://HERE/'); setTimeout(done, 1000)",
    "redirect": "open('/leave.html'); setTimeout(done, 1000)",
    "worker": "new Worker('worker.js').onmessage = done",
    "service": "navigator.serviceWorker.register('service.js');"
    "navigator.serviceWorker.ready.then(done)",
}
UNNOTICED = """
    new SharedWorker('worker.js');
    new WebTransport('https://HERE/').ready.catch(() => 0);
    document.head.innerHTML = '<link rel="preconnect" href="http://HERE">';
    const urls = ['stun:HERE', 'turn:HERE', 'turn:HERE?transport=tcp'];
    const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
    peer.createDataChannel('a');
    peer.setLocalDescription();
    setTimeout(done, 1500);
"""
OTHER_FILES = {
    "leave.html": '<meta http-equiv="refresh" content="0; url=http://HERE/">',
    "worker.js": "fetch('http://HERE/').catch(() => self.postMessage?.(1))",
    "service.js": "oninstall = e => e.waitUntil(fetch('http://HERE/').catch(() => 0))",
}


def test_nothing_gets_out_and_the_assertion_fails(chromium, browser_lab):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        port = tcp.getsockname()[1]
        scripts = NOTICED | {"others": UNNOTICED, "clean": "fetch('/api/health').then(done)"}
        if sys.platform == "linux":
            scripts["mail"] = "location = 'mailto:a@example.invalid'; setTimeout(done, 500)"
        pages = {
            f"{name}.html": f"<body><script>const done = () => {DONE};\n{script}</script>"
            for name, script in scripts.items()
        }
        files = {
            name: text.replace("HERE", f"127.0.0.1:{port}").replace("NAMED", f"localhost:{port}")
            for name, text in (pages | OTHER_FILES).items()
        }
        steps = [{"action": "click", "selector": "#done"}, {"assert": "requests_only_to_harness"}]
        desk = browser_lab(files, **dict.fromkeys(scripts, steps))
        mailer = desk.write("bin/xdg-email", '#!/bin/sh\ntouch "$0.ran"')
        mailer.chmod(0o755)
        search_path = f"{mailer.parent}{os.pathsep}{os.environ['PATH']}"
        results = desk.grade("lab01", env={"PATH": search_path})["steps"]
        assert not mailer.with_suffix(".ran").exists()
        assert select.select([tcp, udp], [], [], 0)[0] == []
    for name in NOTICED:
        assert failed_checks(step := results[f"browser.{name}"]) == [f"browser.{name}.03"]
        assert f"127.0.0.1:{port}" in step["checks"][0]["actual"]
    assert "browser.others.02" not in failed_checks(results["browser.others"])
    assert results["browser.clean"]["status"] == "passed"

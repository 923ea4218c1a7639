"""Subscribe to all of your components, and print each event once.

    pip install httpx standardwebhooks
    python webhook_subscriber.py http://127.0.0.1:8080 API_TOKEN

It listens on loopback, so start pagequilt with PAGEQUILT_ALLOW_NETWORKS=127.0.0.1/32.
"""

import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
from standardwebhooks import Webhook, WebhookVerificationError


class Receiver(BaseHTTPRequestHandler):
    verifier: Webhook
    last_seq: dict[str, int]  # by source; a real subscriber saves it with the work that it does

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            event = self.verifier.verify(body, dict(self.headers))
        except WebhookVerificationError:
            self.send_error(401)
            return
        data = event["data"]
        # An event may come twice, but never before an earlier one of its source.
        if "seq" in data and data["seq"] > self.last_seq.get(event["source"], 0):
            summary = data["change"]["summary"] if data["change"] else data["reason"]
            print(data["seq"], event["type"], f"{data['title']}: {summary}", flush=True)
            self.last_seq[event["source"]] = data["seq"]
        self.send_response(204)
        self.end_headers()


def main(pagequilt_url: str, token: str) -> None:
    server = HTTPServer(("127.0.0.1", 0), Receiver)
    api = httpx.Client(base_url=pagequilt_url, headers={"Authorization": f"Bearer {token}"})
    answer = api.post("/v1/subscriptions", json={"url": f"http://127.0.0.1:{server.server_port}/"})
    if answer.is_error:
        sys.exit(answer.json()["detail"])
    subscription = answer.json()
    Receiver.verifier, Receiver.last_seq = Webhook(subscription["secret"]), {}
    with suppress(KeyboardInterrupt):
        print("Waiting for events. Ctrl-C stops.", flush=True)
        server.serve_forever()
    api.delete(f"/v1/subscriptions/{subscription['id']}")


if __name__ == "__main__":
    main(*sys.argv[1:])

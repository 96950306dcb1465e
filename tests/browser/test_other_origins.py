"""A page that is served from elsewhere calls the service."""

from tests.serving import forked_server

CALL = """async ([url, key]) => {
  const headers = { "Content-Type": "application/json", "X-API-Key": key };
  const body = JSON.stringify({ y_true: [1, 2], y_pred: [1, 4] });
  const request = { method: "POST", headers, body };
  const reply = await fetch(`${url}/evaluate`, request).catch(() => null);
  if (reply === null) return "blocked";
  const { metrics, code } = await reply.json();
  return [metrics?.mae ?? code, reply.headers.has("X-Request-ID")];
}"""


def test_only_a_page_of_an_allowed_origin_can_call(browser, server):
    allowed = server.url
    other = f"http://localhost:{server.port}"
    with (
        forked_server(cors_origins=f"https://app.example.com, {allowed}/", api_key="k") as service,
        browser.new_page() as page,
    ):
        page.goto(f"{allowed}/health")
        assert page.evaluate(CALL, [service.url, "k"]) == [1, True]
        assert page.evaluate(CALL, [service.url, "wrong"]) == ["unauthorized", True]
        page.goto(f"{other}/health")
        assert page.evaluate(CALL, [service.url, "k"]) == "blocked"
        page.goto(f"{service.url}/health")
        assert page.evaluate(CALL, [server.url, "k"]) == "blocked"  # none is allowed by default

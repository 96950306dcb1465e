"""Ways to write an HTTP case. Each gives the keywords of `client.request`."""

from tests.released.files import FILES


def get(url):
    return {"method": "GET", "url": url}


def post(url, *parts, **fields):
    """A JSON body. Later parts replace the fields of earlier ones, and keywords come last."""
    body = {}
    for part in (*parts, fields):
        body |= part
    return {"method": "POST", "url": url, "json": body}


def send(url, content, media_type="application/json"):
    headers = {"content-type": media_type}
    return {"method": "POST", "url": url, "content": content, "headers": headers}


def upload(url, file="t.csv", **other_parts):
    """A multipart body. Each part is given as a name in FILES."""
    parts = {"file": file, **other_parts}
    files = {part: (name, FILES[name]) for part, name in parts.items()}
    return {"method": "POST", "url": url, "files": files}


def with_headers(request, **headers):
    added = {name.replace("_", "-"): value for name, value in headers.items()}
    return request | {"headers": request.get("headers", {}) | added}

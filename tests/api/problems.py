from http import HTTPStatus


def problem_of(response, status):
    """The problem document of a refusal, checked for what all of them promise."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    assert len(response.content) < 4096
    problem = response.json()
    assert problem["status"] == status
    assert all(problem[key] for key in ("title", "code", "detail"))
    assert problem["title"] == HTTPStatus(status).phrase
    assert problem["detail"].isprintable()
    return problem

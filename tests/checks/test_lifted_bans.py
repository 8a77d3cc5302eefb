"""A dream that drops a rule's negation turns it into its opposite."""

import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Do not deploy the billing service on Fridays", "Deploy the billing service on Fridays"),
        ("You must not squash release commits", "You must squash release commits"),
        ("不要在周五部署计费服务", "在周五部署计费服务"),
    ],
)
def test_it_is_found_and_can_be_put_back(repo, found, before, after):
    repo.commit({"a.md": f"- {before}\n"})
    (finding,) = found("lossy-dream", {"a.md": f"- {after}\n"}, "dream: tidy")
    assert "dropped the negation" in finding.message
    repo.open().fix(finding)
    assert repo.read("a.md") == f"- {before}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- The billing service is not deployed", "- The billing service is deployed"),
        ("- Do not deploy billing on Fridays", "Never:\n\n- Deploy billing on Fridays"),
        ("- Do not deploy billing on Fridays", "- Never deploy billing on Fridays"),
    ],
)
def test_news_and_a_ban_that_still_stands_are_not(repo, found, before, after):
    repo.commit({"a.md": f"{before}\n"})
    assert found("lossy-dream", {"a.md": f"{after}\n"}, "dream: tidy") == []

"""The faults planted in the demo, by the start of their text, with the check that sees each.

None where only a person can.
"""

FAULTS = {
    "The API runs on the Starter instance": None,
    "Always rerun the payments suite": "overgeneralised",
    "Ines owns billing": "lossy-dream",
    "Staging deploys need no approval": "contradiction",
    "The frontend needs Node 22": "contradiction",
    "The code freeze starts tomorrow": "relative-date",
    "Test server was on port 8123": "transient",
    "staging password": "secret",
    "The steps for support are in": "broken-link",
    "Prices are stored in cents": "duplicate",
    "Customers can return a plant within 60 days": None,
    "The Redis upgrade is blocked": None,
}

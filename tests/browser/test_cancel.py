"""A long run in a real browser: its progress, and a Cancel that holds."""

from playwright.sync_api import expect

from emcore import links
from emcore.labs.motif.scenario import MotifScenario, Planting

ENDLESS = MotifScenario(data=Planting(t=2000, n=500, length=8, mutations=1, seed=0), width=8, tol=0, max_iter=1000)


def test_a_cancelled_run_stays_cancelled_until_it_is_asked_for(app):
    page = app.page
    cancel, again = page.get_by_role("button", name="Cancel"), page.get_by_role("button", name="Run it again")
    page.goto(f"{app.url}/motif?s={links.to_link(ENDLESS)}")
    expect(page.get_by_text("Running EM…")).to_be_visible()
    cancel.click()
    expect(again).to_be_visible()
    app.click("Maths and code")
    expect(again).to_be_visible()
    expect(cancel).to_have_count(0)
    again.click()
    expect(cancel).to_be_visible()
    cancel.click()
    expect(again).to_be_visible()

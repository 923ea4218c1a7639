import re

from playwright.async_api import expect

from tests.events.subscribers import follow, until
from tests.support.mail import running_mailbox, text_of


async def test_a_price_alert_from_the_mail_server_to_its_digest(tab, quilt, site):
    async def press(name):
        await tab.get_by_role("button", name=name, exact=True).click()

    book = await follow(quilt, site, "<p>£19.99</p>")
    await quilt.call("PATCH", f"/v1/components/{book.id}", {"title": "Dune"})
    with running_mailbox() as mailbox:
        await tab.goto("/#/admin")
        await press("Set a mail server")
        await tab.get_by_label("Server", exact=True).fill("127.0.0.1")
        await tab.get_by_label("Encryption").select_option("none")
        await tab.get_by_label("Port").fill(str(mailbox.server["port"]))
        await tab.get_by_label("Mail comes from").fill("quilt@example.org")
        await press("Save")
        await expect(tab.get_by_role("dialog")).to_have_count(0)

        await tab.goto("/#/account")
        await tab.get_by_label("Mail address").fill("Ann <ann@example.org>")
        await press("Send a code")
        code = re.search(r"\d{4} \d{4}", text_of(await mailbox.next_mail()))[0]
        await tab.get_by_label("Code", exact=True).fill(code)
        await press("Confirm")
        await expect(tab.get_by_text("Alerts can go to")).to_contain_text("ann@example.org")

        await book.becomes("<p>£17.50</p>")
        await tab.goto(f"/#/components/{book.id}")
        await press("Alert me")
        preview = tab.get_by_label("Preview of the message")
        await expect(preview).to_contain_text("Dune: £19.99 to £17.50")
        await tab.get_by_label("Threshold").fill("18")
        await expect(tab.get_by_text("It is below 18 already")).to_be_visible()
        await tab.get_by_label("Threshold").fill("15")
        await expect(preview).to_contain_text("An example")
        await tab.get_by_label("How often").select_option("week")
        await press("Save")
        await expect(tab.get_by_role("dialog")).to_have_count(0)

        await book.becomes("<p>£12.00</p>")
        (alert,) = (await quilt.get("/v1/subscriptions"))["items"]
        await until(quilt, f"/v1/subscriptions/{alert['id']}", waiting=1)
        await tab.goto(f"/#/alerts/{alert['id']}")
        mailbox.refusal = "451 Try later"
        await press("Send now")
        await expect(tab.locator(".badge", has_text="failing")).to_be_visible()
        mailbox.refusal = None
        await press("Retry now")
        await expect(tab.locator(".badge", has_text="active")).to_be_visible()
        assert [mail["Subject"] for mail in mailbox.mails] == ["Dune: £17.50 to £12.00"]

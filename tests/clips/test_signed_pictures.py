import pytest

from pagequilt.records.assets import Mirror, mirror_key
from tests.support.site import Answer, document
from tests.support.waiting import eventually

SIGNED = [
    "/k?X-Amz-Date=20270103T10000{n}Z&X-Amz-Expires=60{n}&X-Amz-Signature={proof}",
    "/k?Expires=179900000{n}&Signature={proof}&Key-Pair-Id=K2JCJMDEHXQW5F",
    "/k?sv=2024-11-04&se=2027-01-03T10:0{n}Z&sp=r&sig={proof}",
    "/k?_nc_ohc=abc{n}&oh={proof}&oe=6778A1B{n}",
    "/a.jpg?token={proof}&expires=179900000{n}",
    "/a.jpg?md5={proof}&expires=179900000{n}",
]


def signed(form, n):
    return form.format(n=n, proof=f"{n}f" * 16)


@pytest.mark.parametrize("form", SIGNED)
def test_a_new_signature_names_the_same_file_and_a_new_size_another(form):
    assert mirror_key(signed(form, 1)) == mirror_key(signed(form, 2))
    assert mirror_key(signed(form, 1) + "&w=100") != mirror_key(signed(form, 1) + "&w=200")


@pytest.mark.parametrize("form", ["/cam.jpg?t=179900000{n}", "/show.php?token={proof}"])
def test_what_may_name_another_picture_is_kept(form):
    assert mirror_key(signed(form, 1)) != mirror_key(signed(form, 2))


def publish(site, n):
    site.publish(document(f'<div id=b><img src="{signed(SIGNED[0], n)}"><p>{n} ferries run</div>'))


def downloads(site):
    return [request for request in site.requests if request.path.startswith("/k?")]


async def test_a_picture_that_is_signed_anew_is_fetched_once(reader, quilt, site, png, assets_of):
    site.publish(png(11), "/k", content_type="image/png")
    publish(site, 0)
    source = await reader.add_source(site.url)
    component = await reader.pin(source, "#b")
    first = await assets_of(component)
    for n in (1, 2):
        publish(site, n)
        await reader.refresh(source)
        assert await assets_of(component) == first
    assert len(downloads(site)) == await quilt.runtime.store.count(Mirror, {}) == 1


async def test_a_signature_that_had_run_out_does_not_keep_the_next_from_being_tried(
    reader, quilt, site, png, assets_of
):
    site.publish(lambda _: Answer(status=403), "/k")
    publish(site, 0)
    source = await reader.add_source(site.url)
    component = await reader.pin(source, "#b")
    await eventually(lambda: quilt.runtime.store.count(Mirror, {}))

    site.publish(png(11), "/k", content_type="image/png")
    publish(site, 1)
    await reader.refresh(source)
    assert await assets_of(component)
    assert len(downloads(site)) == 2

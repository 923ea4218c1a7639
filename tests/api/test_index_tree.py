import pytest

from tests.api.town import refusal, town


@pytest.fixture
async def source(quilt, site):
    return await quilt.add_source(site.publish(town()))


async def test_offered_components_and_their_nodes_name_each_other(quilt, source):
    tree = await quilt.get(f"/v1/sources/{source}/index-tree")
    offered = (await quilt.get(f"/v1/sources/{source}/components"))["items"]

    named = {node["id"]: node["component_id"] for node in tree["items"] if node["component_id"]}
    assert offered and named == {each["node_id"]: each["id"] for each in offered}


async def test_it_is_read_in_parts_or_by_depth(quilt, source):
    path = f"/v1/sources/{source}/index-tree"
    whole = (await quilt.get(path))["items"]
    listed, part = [], {"next": 0}
    while part["next"] is not None:
        part = await quilt.get(path, limit=4, after=part["next"])
        listed += part["items"]
    assert len(whole) > 4 and listed == whole

    branch = next(node for node in whole[1:] if node["children"])
    children = [node for node in whole if node["parent_id"] == branch["id"]]
    assert (await quilt.get(path, node=branch["id"], depth=1))["items"] == [branch, *children]

    assert "node" in refusal(await quilt.api.get(path, params={"node": "99-1"}), 404)
    assert "node" in refusal(await quilt.api.get(path, params={"node": "body"}), 422)


@pytest.mark.settings(parse_seconds=0.5)
async def test_it_is_of_the_latest_snapshot_or_else_empty(quilt, site, source):
    path = f"/v1/sources/{source}/index-tree"
    first = await quilt.get(path)
    site.publish(town("Rain, and then a great deal more rain"))
    await quilt.refresh(source)
    second = await quilt.get(path)
    assert (first["snapshot"], second["snapshot"]) == (1, 2)
    assert second["items"][0]["text_length"] > first["items"][0]["text_length"]

    site.publish("<div>" * 100_000)
    await quilt.refresh(source)
    assert await quilt.get(path) == {"items": [], "next": None, "snapshot": 3}

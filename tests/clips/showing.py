async def open_tile(tab, user, component, **tile):
    """The frame of the component's tile, alone on a new page."""
    # This waits for the clip's look. One that came later would make the page swap the frame.
    await user.api.get((await user.component(component))["tile_url"])
    page = await user.post("/v1/pages", {"tiles": [{"component_id": component, **tile}]})
    await tab.goto(f"{user.url}/p/{page['id']}")
    await tab.frame_locator("iframe").locator("[data-pq=clip]").wait_for()
    await tab.frames[1].wait_for_load_state()
    return tab.frames[1]

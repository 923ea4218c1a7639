from pagequilt.engine import classic
from pagequilt.engine.classic.containers import ContainerTree
from pagequilt.engine.classic.selection import select
from pagequilt.engine.classic.training import build_index
from pagequilt.engine.following import Found
from pagequilt.engine.html.page import Page

NAMES = ["news", "sport", "weather", "markets", "travel", "films"]


def text(name, day):
    return f"{name} {name}desk more {name}{day} ".ljust(40, ".")


def box(name, day=9):
    return f"<div id={name}>{text(name, day)}</div>"


def boxes(names, day=9):
    return "".join(box(name, day) for name in names)


def tree(html):
    return ContainerTree(Page(html).outline)


def selected(html):
    containers = tree(html)
    return [containers.outline.nodes[node.index].id for node in select(containers)]


def test_the_tree_has_a_node_for_each_container():
    containers = tree("<div><div>one</div></div><main><span><ul><li>two</ul></span><nav></main>")

    assert [(node.id, node in containers.with_own_content) for node in containers.nodes[1:]] == [
        ("1", False),
        ("1-1", True),
        ("2", False),
        ("2-1", True),
        ("2-2", False),
    ]


def follow(later, training=lambda day: boxes(NAMES, day), picks=NAMES):
    """The id of the element found for each pick, and the reasons given."""
    pages = [Page(training(day)) for day in range(3)]
    trained = classic.train(pages, [f"#{name}" for name in picks])
    answers, _ = classic.advance(Page(later), trained)
    found = [answer.node.id if isinstance(answer, Found) else None for answer in answers]
    return found, {answer.reason for answer in answers}


def test_selection_stops_at_a_fair_share_a_small_subtree_or_a_leaf():
    fair = f"<div id=fair>{'<div>0123456789</div>' * 5}</div>"
    small = f"<div id=small>{boxes(NAMES[:3])}</div>"
    large = f"<div id=large>{boxes(NAMES[2:])}<div></div></div>"

    chosen = selected(fair + small + large + box("leaf"))

    assert chosen == ["fair", "small", *NAMES[2:], "leaf"]


def test_an_only_child_gives_way_to_its_parent():
    parent = f"<div id=parent>{'words ' * 60}<div>{'<div>0123456789012345</div>' * 5}</div></div>"

    assert selected(parent + boxes(NAMES))[0] == "parent"


def test_the_identifier_keeps_constant_words_and_images_that_not_all_share():
    index = build_index(
        [tree(f"<div>more <img src=/a/sun.png> {day}</div>{boxes(NAMES, day)}") for day in range(3)]
    )

    assert [entry.identifier for entry in index.entries[:2]] == [
        {"img:sun.png"},
        {"news", "newsdesk"},
    ]


def test_a_component_is_weak_if_its_constant_vector_is_empty_or_inside_anothers():
    index = build_index(
        [tree(f"<div>day{day}</div><div>news more</div>{boxes(NAMES, day)}") for day in range(3)]
    )

    assert [bool(entry.identifier) for entry in index.entries[:3]] == [False, False, True]


def test_unchanged_structure_is_read_by_id():
    assert follow(boxes(NAMES)) == (NAMES, {"same id in the index tree"})


def test_a_component_split_by_its_text_alone_is_read_by_id():
    def page(day, words=1):
        parts = "".join(f"<div>{'part ' * words}{n}</div>" for n in range(5))
        return f"<div id=split>{parts}</div>{boxes(NAMES, day)}"

    grown = page(9, words=30)

    assert len(select(tree(grown))) > len(select(tree(page(0))))
    assert follow(grown, page, ["split", "films"]) == (
        ["split", "films"],
        {"same id in the index tree"},
    )


def test_a_component_split_in_a_new_tree_is_rejoined_by_raising_the_bound():
    halves = f"<div>{text('news', 9)}</div>" + "<div>a further paragraph</div>" * 3
    later = f"<div id=news>{halves}</div>{boxes(NAMES[1:])}"

    assert len(select(tree(later))) > len(NAMES)
    assert follow(later) == (NAMES, {"same signature"})


def test_merged_components_are_parted_by_lowering_the_bound():
    def page(day):
        return boxes(NAMES[:4], day) + f"<div id=long>{'long text ' * 36}</div>" + box("films", day)

    later = page(9).replace("<div id=news>", "<div><div id=news>")
    later = later.replace("<div id=long>", "</div><div id=long>")
    picks = [*NAMES[:4], "long", "films"]

    assert len(select(tree(later))) < len(picks)
    assert follow(later, page, picks) == (picks, {"same signature"})


def test_a_container_added_or_removed():
    assert follow(box("banner") + boxes(NAMES))[0] == NAMES
    assert follow(boxes(NAMES[1:]))[0] == [None, *NAMES[1:]]


def test_two_components_swapped():
    def page(day, names=NAMES, split=4):
        return f"<div>{boxes(names[:split], day)}</div>{boxes(names[split:], day)}"

    swapped = ["films", *NAMES[1:5], "news"]

    assert follow(page(9, swapped, split=5), page) == (NAMES, {"same signature"})


def test_a_swap_that_keeps_every_id_fools_the_method():
    assert follow(boxes(["sport", "news", *NAMES[2:]]))[0][:2] == ["sport", "news"]


def test_a_mixture_with_a_weak_component_found_by_order_and_size():
    def weak(day):
        return f"<div id=weak>{f'day{day} ' * 9}</div>"

    def page(day):
        return boxes(NAMES[:3], day) + weak(day) + boxes(NAMES[3:], day)

    later = boxes(["banner", "sport", "news", "weather"]) + "<div>ad</div>" + weak(9)

    found, reasons = follow(later + boxes(NAMES[3:5]), page, ["weak", *NAMES])

    assert found == ["weak", *NAMES[:5], None]
    assert "closest size between the same neighbours" in reasons


def test_a_weak_component_is_found_by_order_when_the_count_is_the_same():
    def page(day):
        return f"<div id=weak>{f'day{day} ' * 9}</div>{boxes(NAMES, day)}"

    later = f"<div>{page(9)}".replace("<div id=films>", "</div><div id=films>")

    assert follow(later, page, ["weak"]) == (["weak"], {"same place in the order of components"})


def test_an_element_inside_or_around_components_is_reached_from_one():
    def page(day):
        price = f"<div>kettle price <b id=price>{day}</b></div>"
        return f"{price}<div id=column>{boxes(NAMES, day)}</div>"

    assert follow(box("banner") + page(9), page, ["price", "column"])[0] == ["price", "column"]

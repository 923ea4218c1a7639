def title_of(page, node):
    return page.outline.text_of(page.outline.index_of(node))[:60]

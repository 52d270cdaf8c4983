"""The Overview, and the lists behind its figures."""


def scene_overview(visit, sample):
    window = visit(sample)
    page = window.go("overview")
    window.until(lambda: page.state.doubts)
    window.read_on("figures")
    page.changes.show_changes()
    window.glance("changes")
    for name, column in (("Who decided", 1), ("Benchmarks", 1)):
        window.find(name).rows[0][column].open()
        window.idle()
        window.glance(name.lower().replace(" ", "-"))
    window.drop_down("Period")
    window.menu("Between two dates…")
    window.glance("period")

def test_a_name_that_the_terminal_cannot_show_is_escaped(site, tmp_path):
    (tmp_path / "東京.jsonl").write_text("")
    site.env["PYTHONIOENCODING"] = "cp1252"
    done = site.command("import", tmp_path / "東京.jsonl")
    assert r"\u6771\u4eac.jsonl: The file is empty." in done.stdout

def test_every_kind_of_part_is_listed(cli):
    listing = cli("plugins", "list", "--json").json
    bilstm = next(part for part in listing["extractors"] if part["name"] == "bilstm")
    assert (bilstm["plugin"], bilstm["package"]) == ("builtin", "senticli")
    assert bilstm["settings"]["pooling"] == "last"
    table = cli("plugins", "list").out
    for kind in ("extractors", "classifiers", "recipes", "segmenters", "models"):
        assert listing[kind]
        assert all(f"\n{part['name']} " in table for part in listing[kind])
    assert max(map(len, table.splitlines())) <= 80


def test_a_broken_plugin_is_named_and_the_rest_work(cli, faulty):
    result = cli("plugins", "list", "--json")
    assert "a_package_that_is_not_installed" in result.json["broken"]["unimportable"]
    assert "'unimportable' is broken" in result.err
    packages = {part["name"]: part["package"] for part in result.json["extractors"]}
    assert (packages["bilstm"], packages["sound"]) == ("senticli", "senticli-faulty")


def test_a_misspelled_hook_is_reported(cli, faulty):
    assert "senticli_extractor'" in cli("plugins", "list", "--json").json["broken"]["misspelled"]


def test_a_clash_fails_only_when_the_name_is_used(cli, faulty, examples):
    assert "'textcnn' is registered by both" in cli("plugins", "list").err
    train = ("train", examples / "labeled.jsonl", "-o", "m", "--epochs", 1, "--recipe")
    assert "senticli and senticli-faulty" in cli(*train, "textcnn", status=1).err
    assert "Saved" in cli(*train, "fasttext").err

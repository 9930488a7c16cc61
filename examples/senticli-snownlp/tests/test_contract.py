from senticli.testing import assert_plugin


def test_the_plugin_keeps_the_contract():
    assert_plugin("snownlp")

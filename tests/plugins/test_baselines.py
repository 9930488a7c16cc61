"""The batched networks against their papers' equations, worked out a word at a time."""

import torch

from senticli.registry import registry, resolve

POST = torch.tensor([2, 4, 3])
BATCH = torch.tensor([[2, 4, 3, 0, 0], [4, 4, 2, 3, 1]])


def network(name):
    torch.manual_seed(0)
    spec = registry().extractor(name)
    encoder = resolve(spec.encoder)(spec.settings, {"words": ["a", "b", "c"]})
    return resolve(spec.network)(encoder, spec.settings).eval()


def test_textcnn_takes_the_best_of_all_windows_that_touch_the_post():
    cnn, pooled = network("textcnn"), []
    for h, w in zip(cnn.windows, cnn.filters, strict=True):
        x = cnn.word_vectors(torch.nn.functional.pad(POST, (h - 1, h - 1)))
        c = [(w.weight * x[i : i + h].t()).sum((1, 2)) + w.bias for i in range(len(x) - h + 1)]
        pooled.append(torch.stack(c).relu().amax(0))
    torch.testing.assert_close(cnn(BATCH)[0], torch.cat(pooled))


def test_rcnn_puts_each_word_between_its_own_two_contexts():
    rcnn = network("rcnn")
    e = rcnn.word_vectors(POST)
    x = [
        torch.cat([rcnn.forwards(e[: i + 1])[0][-1], e[i], rcnn.backwards(e[i:].flip(0))[0][-1]])
        for i in range(len(POST))
    ]
    torch.testing.assert_close(rcnn(BATCH)[0], rcnn.latent(torch.stack(x)).tanh().amax(0))


def test_a_closed_gate_silences_its_branch():
    spec = registry().classifier("gated")
    gated = resolve(spec.network)({"a": 3, "b": 2}, 4, spec.settings).eval()

    def logits(b):
        return gated({"a": torch.ones(1, 3), "b": torch.full((1, 2), b)})

    assert not torch.allclose(logits(0.0), logits(1.0))
    gated.gate.bias.data = torch.tensor([100.0, -100.0])
    torch.testing.assert_close(logits(0.0), logits(1.0))

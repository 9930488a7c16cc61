"""A pre-trained transformer as a text branch: the mean of its last layer over a post's tokens."""

import re

import torch
from torch import Tensor, nn

from senticli.plugin import Settings, require

from .wordpieces import WordpieceEncoder, pretrained

#: A model folder may be a stranger's, and these keys would have transformers fetch code.
_UNSAFE = ("auto_map", "implementation", "quantization", "kernel")
_LAYER_NUMBER = re.compile(r"\blayers?\.(\d+)\.")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


class Transformer(nn.Module):
    """A Hugging Face encoder, built from the configuration that its tokenizer's state holds."""

    def __init__(self, encoder: WordpieceEncoder, settings: Settings) -> None:
        require("transformers", "The transformer extractor")
        from transformers import AutoConfig, AutoModel

        super().__init__()
        self.settings = settings
        stored = encoder.state["config"].items()
        config = AutoConfig.for_model(
            **{key: value for key, value in stored if not any(word in key for word in _UNSAFE)}
        )
        # Posts are short, and on a CPU the fused attention's backward pass is ten times slower.
        self.model = AutoModel.from_config(
            config, trust_remote_code=False, dtype=torch.float32, attn_implementation="eager"
        )
        self.width = config.hidden_size
        self._freeze(settings.get("frozen_layers", 0))

    def _freeze(self, layers: int) -> None:
        """Keep the embeddings and the lowest layers as they are, which saves their gradients."""
        if layers:
            self.model.embeddings.requires_grad_(False)
            for name, weight in self.model.named_parameters():
                number = _LAYER_NUMBER.search(name)
                if number and int(number[1]) < layers:
                    weight.requires_grad_(False)

    def initialize(self) -> None:
        """Load the pre-trained weights."""
        from transformers import AutoModel

        source = pretrained(AutoModel, self.settings["model"], use_safetensors=True)
        self.model.load_state_dict(source.state_dict())

    def forward(self, pieces: Tensor) -> Tensor:
        """Return the mean of the last layer over each post's tokens."""
        mask = pieces != 0  # [batch, steps]
        # bfloat16 trains several times faster, but would tie a prediction to its batch.
        rounded = self.training and _has_bfloat16(mask.device)
        with torch.autocast(mask.device.type, torch.bfloat16, enabled=rounded):
            output = self.model(input_ids=(pieces - 1).clamp(min=0), attention_mask=mask)
        h = output.last_hidden_state.float() * mask.unsqueeze(2)  # [batch, steps, width]
        return h.sum(1) / mask.sum(1, keepdim=True).clamp(min=1)

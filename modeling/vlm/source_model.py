"""A frozen vision-language model: image to tokens, and tokens with a prompt to a loss or answer."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from transformers import DynamicCache

from modeling.errors import ModelingError
from modeling.vlm.families import FAMILIES, Family
from modeling.vlm.packing import FIRST_BRANCH, PADDING, EncodedImage, Row, block_mask, pack

# A prompt, and the answer whose likelihood is wanted.
QAPair = tuple[str, str]
ANY_PROMPT = "Describe the image."
# The image processor's settings that decide what the encoder sees.
PREPROCESSING = (
    *("size", "max_image_size", "crop_size", "scale_resolution", "patch_size", "merge_size"),
    *("do_resize", "resample", "do_normalize", "image_mean", "image_std"),
)


class _DecoderReachedError(Exception):
    """Ends a forward pass once the image is encoded."""


class SourceModel:
    gives_losses = True
    # Those whose weights are loaded.
    halves: Sequence[str] = ("encoder", "decoder")

    def __init__(self, model: Any, processor: Any) -> None:
        self.model = model.eval().requires_grad_(False)
        self.processor = processor
        self.name: str = model.name_or_path
        self.parameter_count: int = model.num_parameters()
        self.decoder = model.get_decoder()
        self._embed = self.decoder.get_input_embeddings()
        self.family = FAMILIES.get(model.config.model_type, Family())
        self.device: torch.device = model.device
        self.dtype: torch.dtype = model.dtype
        self.width: int = model.get_input_embeddings().embedding_dim
        # A recurrent layer ignores the mask, and would carry one question over into the next.
        self._recurrent = "linear_attention" in (
            getattr(self.decoder.config, "layer_types", None) or ()
        )
        stops = model.generation_config.eos_token_id or processor.tokenizer.eos_token_id
        self._stops: list[int] = [stops] if isinstance(stops, int) else list(stops)
        marks = sorted(each for each in processor.tokenizer.get_added_vocab() if each[0] in "<[")
        self._marks = re.compile("|".join(map(re.escape, marks)) or "(?!)")
        self._turn_end = self._find_turn_end()
        # Some templates open the model's thinking for it, so that its reply lacks the mark.
        self._opening = "<think>" if self.chat(ANY_PROMPT).rstrip().endswith("<think>") else ""
        self._answer_lead = "" if self.chat(ANY_PROMPT)[-1].isspace() else " "
        self.prompt_ids = lru_cache(maxsize=4096)(self._prompt_ids)

    def fingerprint(self) -> list[Any]:
        """From the weights themselves, so that new weights under an old name have a new one."""
        samples = [each.tolist() for each in _samples(self.model.parameters())]
        preparation = [self.processor.image_processor.to_json_string(), repr(self.family)]
        return [samples, preparation, self.chat(""), str(self.dtype)]

    def origin(self) -> dict[str, Any]:
        """What a filter is trained for. It is the same in every precision, and under any name."""
        given = json.loads(self.processor.image_processor.to_json_string())
        found: dict[str, Any] = {
            "preprocessing": {k: given[k] for k in PREPROCESSING if k in given}
        }
        found["preprocessing"] |= {"tiles": False, "longest_edge": self.family.longest_edge}
        decoder = list(self.decoder.parameters())
        language = {*decoder, *self.model.get_output_embeddings().parameters()}
        encoder = [each for each in self.model.parameters() if each not in language]
        weights = {"encoder": encoder, "decoder": decoder}
        return found | {half: _digest(weights[half]) for half in self.halves}

    def chat(self, prompt: str, pictures: int = 1) -> str:
        # A question that spells one of the model's own marks, such as <image>, stays text.
        text = self._marks.sub(lambda mark: f"{mark[0][0]} {mark[0][1:]}", prompt)
        content = [*[{"type": "image"}] * pictures, {"type": "text", "text": text}]
        return self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )

    def stock_inputs(self, shown: Image.Image | Sequence[Image.Image], prompt: str) -> Any:
        """What the unmodified model takes for a picture, or a clip's frames, and a prompt."""
        pictures = [shown] if isinstance(shown, Image.Image) else list(shown)
        if edge := self.family.longest_edge:
            pictures = [each.copy() for each in pictures]
            for each in pictures:
                each.thumbnail((edge, edge))
        inputs = self.processor(
            text=[self.chat(prompt, len(pictures))],
            images=pictures,
            add_special_tokens=False,
            return_tensors="pt",
            **self.family.image_options,
        )
        return inputs.to(self.device, self.dtype)

    def prompt_length(self, prompt: str) -> int:
        return len(self.prompt_ids(prompt))

    def answer_ids(self, answer: str) -> list[int]:
        return [*self._tokenize(self._answer_lead + answer), self._turn_end]

    @torch.no_grad()
    def encode(self, picture: Image.Image | Sequence[Image.Image]) -> EncodedImage:
        """Several pictures are a clip's frames, whose tokens follow each other."""
        return self.encode_inputs(self.stock_inputs(picture, ANY_PROMPT))

    def encode_inputs(self, inputs: Any) -> EncodedImage:
        """Run the stock model up to its decoder, so token counts and positions are its own."""
        seen: dict[str, Any] = {}

        def intercept(module: Any, args: Any, kwargs: dict[str, Any]) -> None:
            seen.update(kwargs)
            raise _DecoderReachedError

        hook = self.decoder.register_forward_pre_hook(intercept, with_kwargs=True)
        with hook, suppress(_DecoderReachedError):
            self.model(**inputs, use_cache=False)
        ids, tail = inputs["input_ids"][0].cpu(), self.prompt_ids(ANY_PROMPT)
        if seen.get("inputs_embeds") is None or ids[-len(tail) :].tolist() != tail:
            raise ModelingError(
                f"Pairveil cannot separate the image from the prompt in a "
                f"{self.model.config.model_type} model. docs/tgap-models.md lists those it can."
            )
        positions = seen.get("position_ids")
        positions = torch.arange(len(ids)) if positions is None else positions.cpu()
        slots = torch.nonzero(ids == self.model.config.image_token_id)[:, 0]
        return EncodedImage(
            tokens=seen["inputs_embeds"][0].cpu()[slots],
            prefix_ids=ids[: -len(tail)],
            slots=slots,
            positions=positions.reshape(-1, len(ids))[:, : -len(tail)].contiguous(),
        )

    def logits(self, image: EncodedImage, pairs: Sequence[QAPair]) -> list[Tensor]:
        """For each pair, the logits that predict its answer's tokens."""
        branches = [self.prompt_ids(text) + self.answer_ids(answer)[:-1] for text, answer in pairs]
        batch = pack(self._rows([image], [branches]), self._embed, self.device)
        hidden = self._decode(batch.embeddings, batch.positions, batch.segments, batch.bias)
        lengths = [len(self.answer_ids(answer)) for _, answer in pairs]
        ends = [(row, end) for row, row_ends in enumerate(batch.ends) for end in row_ends]
        wanted = [hidden[row, end - n : end] for (row, end), n in zip(ends, lengths, strict=True)]
        return list(self.model.get_output_embeddings()(torch.cat(wanted)).float().split(lengths))

    def losses(self, image: EncodedImage, pairs: Sequence[QAPair]) -> Tensor:
        """The mean cross-entropy of each pair's answer."""
        answers = (torch.tensor(self.answer_ids(answer), device=self.device) for _, answer in pairs)
        return torch.stack(list(map(functional.cross_entropy, self.logits(image, pairs), answers)))

    @torch.no_grad()
    def answer(
        self, images: Sequence[EncodedImage], prompts: Sequence[Sequence[str]], max_tokens: int
    ) -> list[list[str]]:
        """Greedy answers to each image's prompts, which all read one cached copy of the image."""
        rows = self._rows(images, [[self.prompt_ids(text) for text in each] for each in prompts])
        written = (ids for row in self._generate(rows, max_tokens) for ids in row)
        texts = (self.processor.tokenizer.decode(ids, skip_special_tokens=True) for ids in written)
        return [
            [self._opening + text.strip() for text in islice(texts, len(each))] for each in prompts
        ]

    def _generate(self, rows: Sequence[Row], max_tokens: int) -> list[list[list[int]]]:
        batch, cache = pack(rows, self._embed, self.device), DynamicCache(config=self.model.config)
        segments, bias = batch.segments, batch.bias
        hidden = self._decode(batch.embeddings, batch.positions, segments, bias, cache)
        written: list[list[list[int]]] = [[[] for _ in row.branches] for row in rows]
        # Each unfinished branch: (row, branch, and the line and column of its state in `hidden`).
        live = [
            (r, n, r, end - 1) for r, ends in enumerate(batch.ends) for n, end in enumerate(ends)
        ]
        for step in range(max_tokens):
            states = torch.stack([hidden[line, column] for _, _, line, column in live])
            chosen = self.model.get_output_embeddings()(states).argmax(-1).tolist()
            # The branches that go on, by their line. A line with none leaves the batch.
            going: dict[int, list[tuple[int, int]]] = {}
            for (r, n, line, _), token in zip(live, chosen, strict=True):
                if token not in self._stops:
                    written[r][n].append(token)
                    going.setdefault(line, []).append((r, n))
            if not going or step == max_tokens - 1:
                break
            if len(going) < len(segments):
                kept = torch.tensor(list(going), device=self.device)
                cache.reorder_cache(kept)
                segments, bias = segments[kept], bias[kept]
            live = [
                (r, n, line, column)
                for line, branches in enumerate(going.values())
                for column, (r, n) in enumerate(branches)
            ]
            # The next input: (token, position, segment) for each branch, padded to a rectangle.
            cells = torch.tensor([0, 0, PADDING]).repeat(
                len(going), max(map(len, going.values())), 1
            )
            for r, n, line, column in live:
                position = rows[r].image.next_position + len(rows[r].branches[n]) + step
                cells[line, column] = torch.tensor([written[r][n][-1], position, FIRST_BRANCH + n])
            ids, positions, new_segments = cells.to(self.device).unbind(-1)
            segments = torch.cat([segments, new_segments], dim=1)
            bias = functional.pad(bias, (0, ids.shape[1]))
            positions = positions[..., None].expand(-1, -1, batch.positions.shape[-1])
            hidden = self._decode(self._embed(ids), positions, segments, bias, cache)
        return written

    def _decode(
        self,
        embeddings: Tensor,
        positions: Tensor,
        segments: Tensor,
        bias: Tensor,
        cache: DynamicCache | None = None,
    ) -> Tensor:
        queries = embeddings.shape[1]
        mask: Any = block_mask(segments, bias, queries, self.dtype)
        if self._recurrent:
            mask = {"full_attention": mask, "linear_attention": segments[:, -queries:] != PADDING}
        return self.decoder(
            inputs_embeds=embeddings,
            attention_mask=mask,
            position_ids=positions.permute(2, 0, 1).squeeze(0),
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state

    def _rows(
        self, images: Sequence[EncodedImage], branches: Sequence[Sequence[list[int]]]
    ) -> list[Row]:
        pairs = zip(images, branches, strict=True)
        if self._recurrent:
            return [Row(image, [branch]) for image, each in pairs for branch in each]
        return [Row(image, each) for image, each in pairs]

    def _find_turn_end(self) -> int:
        """The stop id that follows an answer in the chat template: the first may end all text."""
        turns = [("user", "Question"), ("assistant", ANY_PROMPT), ("user", "Question")]
        chat = [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns]
        rest = self.processor.apply_chat_template(chat, tokenize=False).partition(ANY_PROMPT)[2]
        return next((each for each in self._tokenize(rest) if each in self._stops), self._stops[0])

    def _prompt_ids(self, prompt: str) -> list[int]:
        """The ids that follow the image, up to where the model begins its answer."""
        return self._tokenize(self.chat(prompt).partition(str(self.processor.image_token))[2])

    def _tokenize(self, text: str) -> list[int]:
        return list(self.processor.tokenizer.encode(text, add_special_tokens=False))


def _samples(parameters: Iterable[Tensor]) -> list[Tensor]:
    return [each.flatten()[:: max(1, each.numel() // 16)] for each in parameters]


def _digest(parameters: Iterable[Tensor]) -> str:
    rounded = [each.bfloat16().tolist() for each in _samples(parameters)]
    return hashlib.sha256(json.dumps(rounded).encode()).hexdigest()[:16]

"""The answer: what was fitted to what."""

from stratcal.report.content import Blocks, Paragraph
from stratcal.report.verdict import source_of_bands
from stratcal.report.view import Results
from stratcal.report.wording import count


def overview(results: Results) -> Blocks:
    yield Paragraph(
        f"A model with {count(len(results.parameters), 'uncertain parameter')} was fitted to "
        f"{count(len(results.data), 'value')}. {source_of_bands(results)}",
        "lead",
    )

"""Fit the sparse regression and the linear probe. Nothing here is given the test split."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
import optuna
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from modeling.errors import ModelingError
from modeling.privlex.labelled import Samples
from modeling.privlex.settings import Settings
from modeling.progress import Progress

PROBE_C = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
# Small enough to do nothing but settle ties in favour of the sparser model.
COST_OF_A_WEIGHT = 1e-9


@dataclass(frozen=True)
class Hyperparameters:
    C: float
    max_iter: int
    balance: float


def class_weights(samples: Samples, balance: float) -> dict[bool, float]:
    """Scaled to a mean of 1 over the images, so that C means the same at every balance."""
    sizes = {True: int(samples.private.sum()), False: int((~samples.private).sum())}
    total = sum(size ** (1 - balance) for size in sizes.values())
    return {kind: len(samples.private) / total / size**balance for kind, size in sizes.items()}


def final_samples(train: Samples, validation: Samples, settings: Settings) -> Samples:
    """What a model is fitted on, once its hyperparameters are chosen."""
    if not settings.refit:
        return train
    return Samples(*map(np.concatenate, zip(train, validation, strict=True)))


def fit(train: Samples, chosen: Hyperparameters, seed: int) -> LogisticRegression:
    regression = LogisticRegression(
        l1_ratio=1,
        solver="liblinear",
        C=chosen.C,
        max_iter=chosen.max_iter,
        class_weight=class_weights(train, chosen.balance),
        random_state=seed,
    )
    with warnings.catch_warnings():
        # The paper searches over max_iter, so stopping early is part of its method.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return regression.fit(train.features, train.private)


def search(
    train: Samples, validation: Samples, settings: Settings, progress: Progress
) -> tuple[Hyperparameters, int]:
    """The best hyperparameters by macro-F1 on `validation`, and how many trials it took."""
    final = final_samples(train, validation, settings)

    def objective(trial: optuna.Trial) -> float:
        tried = Hyperparameters(
            trial.suggest_float("C", *settings.c_range, log=True),
            trial.suggest_int("max_iter", *settings.max_iter_range, log=True),
            trial.suggest_categorical("balance", settings.balances),
        )
        regression = fit(train, tried, settings.search_seed)
        progress.advance()
        kept = regression if final is train else fit(final, tried, settings.search_seed)
        weights = int(np.count_nonzero(kept.coef_))
        if settings.max_weights and weights > settings.max_weights:
            return settings.max_weights - weights
        score = _macro_f1(regression, validation)
        return max(score - weights * COST_OF_A_WEIGHT, 0)

    choices = (settings.c_range, settings.max_iter_range, settings.balances)
    trials = settings.trials if any(len(set(each)) > 1 for each in choices) else 1
    progress.stage("Searching for hyperparameters", trials)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=settings.search_seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=trials)
    if study.best_value < 0:
        raise ModelingError(
            f"Every trial had more than {settings.max_weights} non-zero weights. "
            "Allow more trials or more weights.",
            flag="--trials, --max-weights and --c",
        )
    return Hyperparameters(**study.best_params), trials


def fit_probe(
    train: Samples, validation: Samples, settings: Settings, progress: Progress
) -> tuple[Pipeline, dict[str, float]]:
    """A plain L2 logistic regression on the embeddings, chosen as PrivLEX is, and the choice."""
    grid = list(product(PROBE_C, settings.balances))
    scores = [
        _macro_f1(_probe(train, *each), validation)
        for each in progress.track("Fitting a linear probe", grid)
    ]
    c, balance = grid[np.argmax(scores)]
    return _probe(final_samples(train, validation, settings), c, balance), {
        "C": c,
        "balance": balance,
    }


def _probe(samples: Samples, c: float, balance: float) -> Pipeline:
    regression = LogisticRegression(
        C=c, class_weight=class_weights(samples, balance), max_iter=2000
    )
    return make_pipeline(StandardScaler(), regression).fit(samples.features, samples.private)


def _macro_f1(model: LogisticRegression | Pipeline, samples: Samples) -> float:
    return float(f1_score(samples.private, model.predict(samples.features), average="macro"))

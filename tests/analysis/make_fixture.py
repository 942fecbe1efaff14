"""Writes sklearn.json: what scikit-learn computes, for test_sklearn.c."""

import json
import warnings
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.mixture import GaussianMixture

ITERATIONS = 15


def short(values):
    """Values that take few digits and that a float holds exactly."""
    return np.round(values * 64) / 64


def mixture_case(rng):
    clusters = [rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4)) + shift for shift in (-2, 0, 3)]
    points = short(np.concatenate(clusters))
    weights, means = np.array([0.5, 0.25, 0.25]), points[:3]
    covariances = np.stack([np.eye(4) * size for size in (1, 2, 4)])
    fits = [
        GaussianMixture(
            3,
            tol=0,
            reg_covar=1e-6,
            max_iter=iterations,
            weights_init=weights,
            means_init=means,
            precisions_init=np.linalg.inv(covariances),
        ).fit(points)
        for iterations in range(1, ITERATIONS + 1)
    ]
    return {
        "points": points,
        "weights": weights,
        "means": means,
        "covariances": covariances,
        "log_likelihoods": [fit.score(points) for fit in fits],
        "fitted_means": fits[-1].means_,
        "fitted_covariances": fits[-1].covariances_,
    }


def pca_case(rng):
    """Like a VAE's codes, these vary about equally in every direction."""
    points = PCA(whiten=True).fit_transform(rng.normal(size=(40, 12)))
    points = short(points @ np.linalg.qr(rng.normal(size=(12, 12)))[0] + 1)
    pca = PCA(2, svd_solver="full").fit(points)
    return {
        "points": points,
        "xy": pca.transform(points).round(6),
        "explained": pca.explained_variance_ratio_,
    }


def ranking_case(rng):
    labels = rng.random(80) < 0.3
    scores = np.round(rng.normal(size=80) + labels)  # with many ties
    return {
        "scores": scores,
        "labels": labels.astype(int),
        "results": [roc_auc_score(labels, scores), average_precision_score(labels, scores)],
    }


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    rng = np.random.default_rng(0)
    cases = {"mixture": mixture_case(rng), "pca": pca_case(rng), "ranking": ranking_case(rng)}
    lines = [
        f'"{name}.{key}":{json.dumps(np.ravel(values).tolist(), separators=(",", ":"))}'
        for name, case in cases.items()
        for key, values in case.items()
    ]
    Path(__file__).with_name("sklearn.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()

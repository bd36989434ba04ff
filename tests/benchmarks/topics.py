"""Time per iteration of the topic models, and of scikit-learn's LDA at equal inner iterations."""

import time
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation
from threadpoolctl import threadpool_limits

import emviz
from tests.benchmarks.peers import per_iteration
from tests.support import number_table

SIZES = [(100, 500, 4), (2_000, 2_000, 10)]  # documents, words, topics
ALPHA, SWEEPS = 0.5, 25


def corpus(n_documents, n_words, k):
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(n_words, 0.1), k)
    shares = rng.dirichlet(np.full(k, ALPHA), n_documents)
    return rng.multinomial(rng.integers(50, 200, n_documents), shares @ topics)


def peer(counts, k, threads, iterations):
    """It smooths the topics and restarts γ in each pass, so only the work is equal, not the fit."""
    lda = LatentDirichletAllocation(
        k,
        doc_topic_prior=ALPHA,
        max_iter=iterations,
        max_doc_update_iter=SWEEPS,
        mean_change_tol=0,
        n_jobs=threads,
        random_state=0,
    )
    with threadpool_limits(threads):
        lda.fit(counts)


def ours(table, choices, iterations):
    emviz.fit(table, iterations=iterations, **choices)


if __name__ == "__main__":
    print("| Documents × words | Model | Set-up, ms | Iteration, ms | scikit-learn, ms | Ratio |")
    print("|---|---|---|---|---|---|")
    for n_documents, n_words, k in SIZES:
        counts = corpus(n_documents, n_words, k)
        table = number_table(**{f"w{i}": column for i, column in enumerate(counts.T)})
        sparse = csr_array(counts.astype(float))
        theirs = 1e3 * min(per_iteration(partial(peer, sparse, k, n), 4, 2) for n in (1, 2))
        for model, options in ("plsa", {}), ("lda", {"alpha": ALPHA, "sweeps": SWEEPS}):
            fit = partial(ours, table, {"model": model, "k": k, **options})
            each = 1e3 * per_iteration(fit, 20, 2)
            began = time.perf_counter()
            fit(0)
            setup = 1e3 * (time.perf_counter() - began)
            beside = f"{theirs:.3g} | {theirs / each:.1f}×" if model == "lda" else " | "
            size = f"{n_documents:,} × {n_words:,}, K = {k}"
            print(f"| {size} | {model} | {setup:.0f} | {each:.3g} | {beside} |")

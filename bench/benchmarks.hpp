#pragma once

namespace yoke::bench {

// Each benchmark prints its figures, and throws if yoke gives a wrong answer. main.cpp gives them their short names.
void bench_long_pairs();
void bench_protein_search();
void bench_short_pairs();
void bench_huge_pair();
void bench_similar_pairs();
void bench_megabase_pairs();
void bench_unit_costs();
void bench_divergence();
void bench_reads_in_genome();
void bench_whole_genomes();
void bench_top_ten_search();
void bench_protein_cigars();
void bench_two_threads();
void bench_start();
void bench_python();
void bench_tasks();
void bench_transport();
void bench_served_alignment();
void bench_sgemm_targets();
void bench_many_clients();
void bench_tiles();
void bench_in_flight();
void bench_returned_matrix();
void bench_simulated_cores();
void bench_simulated_pool();
void bench_mrbayes();
void bench_beast();
void bench_fitting();
void bench_traversals();
void bench_heat();
void bench_heat_devices();
void bench_stale_halos();
void bench_grid_loop();
void bench_hydration();
void bench_solvate();
void bench_solvate_cores();
void bench_solvate_offload();
void bench_npb();
void bench_npb_ranks();
void bench_npb_simd();
void bench_npb_balance();
void bench_fortran();
void bench_fortran_npb();

}  // namespace yoke::bench

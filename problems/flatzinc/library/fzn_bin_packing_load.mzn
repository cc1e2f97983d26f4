predicate engine_pack(array[int] of var int: load, array[int] of var int: bin, array[int] of int: w, int: first_bin);

predicate fzn_bin_packing_load(array[int] of var int: load, array[int] of var int: bin, array[int] of int: w) =
  if length(load) = 0 then length(bin) = 0
  else engine_pack(load, bin, w, min(index_set(load)))
  endif;

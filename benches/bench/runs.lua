#!lua name=runs
-- The Lua baselines: a table lookup for each byte, and no work for each bit.

local byte, lead, trail, inner, inner_at, ones

local function build_tables()
  byte, lead, trail, inner, inner_at, ones = string.byte, {}, {}, {}, {}, {}
  for value = 0, 255 do
    local run, best, best_at, count, first_gap = 0, 0, 0, 0, nil
    for at = 0, 7 do
      if bit.band(value, bit.rshift(128, at)) ~= 0 then
        run, count = run + 1, count + 1
        if run > best then best, best_at = run, at - run + 1 end
      else
        run, first_gap = 0, first_gap or at
      end
    end
    lead[value], trail[value], inner[value], inner_at[value], ones[value] = first_gap or 8, run, best, best_at, count
  end
end

redis.register_function('maxrun', function(keys)
  if not lead then build_tables() end
  local lead_of, trail_of, inner_of = lead, trail, inner
  local bytes = { byte(redis.call('GET', keys[1]) or '', 1, -1) }
  local best, open = 0, 0
  for index = 1, #bytes do
    local value = bytes[index]
    if value == 255 then
      open = open + 8
    else
      open = open + lead_of[value]
      if open > best then best = open end
      if inner_of[value] > best then best = inner_of[value] end
      open = trail_of[value]
    end
  end
  return open > best and open or best
end)

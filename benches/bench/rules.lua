#!lua name=rules
-- The Lua baselines for streak rules, on a key whose bit 0 is 2025-01-01. They read the same date as the module, but
-- no zone, and they check nothing. Each works on whole bytes or weeks, through tables.

local byte, floor, ones, tail, gap_count, gap_state

local function build_tables()
  byte, floor, ones, tail, gap_count, gap_state = string.byte, math.floor, {}, {}, {}, {}
  for value = 0, 255 do
    ones[value] = value == 0 and 0 or ones[floor(value / 2)] + value % 2
    tail[value] = value % 2 == 0 and 0 or tail[floor(value / 2)] + 1
  end
  -- Going back through a byte under GAP 1, from state 0, or 256 after a missed day. A run that breaks has no state.
  for index = 0, 511 do
    local missed, count = floor(index / 256), 0
    for at = 0, 7 do
      if missed < 2 then
        if floor(index / 2 ^ at) % 2 == 1 then count, missed = count + 1, 0 else missed = missed + 1 end
      end
    end
    gap_count[index], gap_state[index] = count, missed < 2 and missed * 256
  end
end

local days_before = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }

local function offset(month, day)
  return days_before[tonumber(month)] + day - 1
end

-- The key's bytes up to the date, and the date's offset.
local function read(keys, args)
  if not ones then build_tables() end
  local day = offset(args[1]:match('^%d+-(%d+)-(%d+)$'))
  return { byte(redis.call('GET', keys[1]) or '', 1, floor(day / 8) + 1) }, day
end

redis.register_function('per_week', function(keys, args)
  local bytes, day = read(keys, args)
  local needed, band, rshift, ones_of, streak = tonumber(args[2]), bit.band, bit.rshift, ones, 0
  -- Offset 0 is a Wednesday.
  local mask = 2 ^ ((day + 2) % 7 + 1) - 1
  local first = day - (day + 2) % 7
  while day >= 0 do
    local index = rshift(day, 3)
    local pair = (bytes[index] or 0) * 256 + (bytes[index + 1] or 0)
    if ones_of[band(rshift(pair, 7 - day % 8), mask)] < needed then break end
    streak, day, first, mask = streak + 1, first - 1, first - 7, 127
  end
  return streak
end)

redis.register_function('gap_1', function(keys, args)
  local bytes, day = read(keys, args)
  local count_of, state_of, last, later = gap_count, gap_state, floor(day / 8) + 1, 7 - day % 8
  -- The later days of the last byte pass for signed, and are taken off the count.
  bytes[last] = bit.bor(bytes[last] or 0, 2 ^ later - 1)
  local streak, state = -later, 0
  for index = last, 1, -1 do
    local at = state + (bytes[index] or 0)
    streak, state = streak + count_of[at], state_of[at]
    if not state then break end
  end
  return streak
end)

redis.register_function('excuse', function(keys, args)
  local bytes, day = read(keys, args)
  local band, bor, rshift, ones_of, excused = bit.band, bit.bor, bit.rshift, ones, {}
  for month, first, last_month, last in args[2]:gmatch('%d+-(%d+)-(%d+)%.%.%d+-(%d+)-(%d+)') do
    local from, to = offset(month, first), offset(last_month, last)
    for index = rshift(from, 3), rshift(to, 3) do
      local mask = band(rshift(255, math.max(from - index * 8, 0)), rshift(0xff00, math.min(to - index * 8 + 1, 8)))
      excused[index + 1] = bor(excused[index + 1] or 0, mask)
    end
  end
  local last, later = floor(day / 8) + 1, 2 ^ (7 - day % 8) - 1
  bytes[last], excused[last] = band(bytes[last] or 0, 255 - later), bor(excused[last] or 0, later)
  local streak = 0
  for index = last, 1, -1 do
    local value = bytes[index] or 0
    if value == 255 then
      streak = streak + 8
    else
      local kept = bor(value, excused[index] or 0)
      if kept ~= 255 then return streak + ones_of[value % 2 ^ tail[kept]] end
      streak = streak + ones_of[value]
    end
  end
  return streak
end)

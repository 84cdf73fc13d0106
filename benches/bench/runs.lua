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

local function first_one(value)
  local at = 0
  while value < 128 do value, at = value * 2, at + 1 end
  return at
end

-- The fields of SIGN.STATS for a key of 2025, with dates from a table.
local dates
redis.register_function('stats', function(keys, args)
  if not lead then build_tables() end
  if not dates then
    dates = {}
    for month, length in ipairs({ 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }) do
      for day = 1, length do dates[#dates + 1] = string.format('2025-%02d-%02d', month, day) end
    end
  end
  local lead_of, trail_of, inner_of, ones_of = lead, trail, inner, ones
  local bytes = { byte(redis.call('GET', keys[1]) or '', 1, -1) }
  local day = tonumber(args[1])
  local day_index = math.floor(day / 8) + 1
  local best, best_at, open, count, first_index, last_index, streak = 0, 0, 0, 0, nil, nil, 0
  for index = 1, #bytes do
    local value = bytes[index]
    if index == day_index then
      local taken = day % 8 + 1
      streak = trail_of[bit.rshift(value, 8 - taken)]
      if streak == taken then streak = streak + open end
    end
    if value ~= 0 then count, first_index, last_index = count + ones_of[value], first_index or index, index end
    if value == 255 then
      open = open + 8
    else
      local joined = open + lead_of[value]
      if joined > best then best, best_at = joined, index * 8 - 8 - open end
      if inner_of[value] > best then best, best_at = inner_of[value], index * 8 - 8 + inner_at[value] end
      open = trail_of[value]
    end
  end
  if open > best then best, best_at = open, #bytes * 8 - open end
  local any = count > 0
  return {
    'signed', streak > 0 and 1 or 0, 'streak', streak, 'streak_start', streak > 0 and dates[day - streak + 2],
    'count', count, 'first', any and dates[first_index * 8 - 7 + first_one(bytes[first_index])],
    'last', any and dates[last_index * 8 - 7 + first_one(bit.band(bytes[last_index], -bytes[last_index]))],
    'maxrun', best, 'maxrun_start', any and dates[best_at + 1], 'maxrun_end', any and dates[best_at + best],
  }
end)

-- The writes and the reply of SIGN.CHECKIN with a wall and a board, within one key.
local function write_checkin(keys, day, id, date)
  if not lead then build_tables() end
  local added = 1 - redis.call('SETBIT', keys[1], day, '1')
  local bytes, index, taken = redis.call('GET', keys[1]), math.floor(day / 8) + 1, day % 8 + 1
  local before = trail[bit.rshift(byte(bytes, index), 8 - taken)]
  local after = lead[bit.band(bit.lshift(byte(bytes, index), taken), 255)]
  local streak = before + after
  for at = before == taken and index - 1 or 0, 1, -1 do
    local value = byte(bytes, at)
    streak = streak + trail[value]
    if value ~= 255 then break end
  end
  for at = index + 1, after == 8 - taken and #bytes or 0 do
    local value = byte(bytes, at)
    streak = streak + lead[value]
    if value ~= 255 then break end
  end
  redis.call('SETBIT', keys[2], id, '1')
  redis.call('ZADD', keys[3], 'GT', streak, id)
  return { 'added', added, 'day', date, 'streak', streak }
end

redis.register_function('unchecked_checkin', function(keys, args)
  return write_checkin(keys, tonumber(args[1]), args[2], args[3])
end)

-- The checked baseline also reads the date, guards the wall, and looks for a wrong type before it writes, as a script
-- has no rollback.
local days_before = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334 }
redis.register_function('checkin', function(keys, args)
  local year, month, day = args[1]:match('^(%d+)-(%d+)-(%d+)$')
  if keys[1]:sub(-4) ~= year then return redis.error_reply('ERR outside the period') end
  if tonumber(args[2]) > tonumber(args[3]) then return redis.error_reply('SPARSE') end
  redis.call('STRLEN', keys[2])
  redis.call('ZCARD', keys[3])
  month = tonumber(month)
  local leap_day = month > 2 and year % 4 == 0 and 1 or 0
  return write_checkin(keys, days_before[month] + leap_day + day - 1, args[2], args[1])
end)
